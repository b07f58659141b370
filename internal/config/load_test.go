package config_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/glob"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/retry"
)

type env map[string]string

func (e env) lookup(name string) (string, bool) {
	value, set := e[name]
	return value, set
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, text string, variables env) (*config.Project, error) {
	t.Helper()
	return loadFile(write(t, t.TempDir(), "docs/ecluse.yaml", text), variables.lookup)
}

func loadFile(path string, lookupEnv func(string) (string, bool)) (*config.Project, error) {
	projects, err := config.LoadAll([]string{path}, lookupEnv)
	if err != nil {
		return nil, err
	}
	return projects[0], nil
}

func mustLoad(t testing.TB, text string, variables env) *config.Project {
	t.Helper()
	project, err := load(t, text, variables)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

func mistakesOf(t *testing.T, err error) config.Mistakes {
	t.Helper()
	mistakes, ok := errors.AsType[config.Mistakes](err)
	if !ok || problem.KindOf(err) != problem.Invalid {
		t.Fatalf("got %v, want mistakes", err)
	}
	return mistakes
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/sample.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSampleIsResolved(t *testing.T) {
	p := mustLoad(t, sample(t), env{"GIT_TOKEN": "git-token\n", "API_KEY": "api-key", "SMTP_PASSWORD": "mail"})
	equal(t, []any{p.Name, p.Location.String(), p.Keep, p.Secrets, p.Complete()},
		[]any{"docs", "Europe/Paris", 30 * 24 * time.Hour, []string{"api-key", "git-token", "mail"}, nil})
	equal(t, p.Repos, map[string]*config.Repo{
		"app":  {Name: "app", URL: "https://git.example.com/app.git", Token: "git-token", WebhookSecret: "0123456", Poll: time.Minute},
		"site": {Name: "site", URL: filepath.Join(filepath.Dir(p.Dir), "site"), Local: true},
	})
	patient := retry.Default()
	patient.Attempts, patient.Base, patient.Max = 5, time.Minute, time.Minute
	equal(t, p.Queues, map[string]*config.Queue{
		"default": {
			Name: "default", Retry: config.Retry{Policy: retry.Default()},
			Limits: gate.Limits{Concurrency: 3, MinDelay: 200 * time.Millisecond, Adaptive: true},
		},
		"model": {
			Name: "model", Retry: config.Retry{Policy: patient, OnExit: []int{7}},
			Limits: gate.Limits{
				Concurrency: 8, PerKey: gate.KeyLimits{Concurrency: 1, MinDelay: 1500 * time.Millisecond},
				Rates:   []gate.Rate{{Count: 500, Per: time.Minute}, {Count: 10000, Per: 24 * time.Hour}},
				Budgets: []gate.Rate{{Count: 200000, Per: time.Minute}},
			},
			Upstream: &config.Upstream{URL: "https://api.example.com/v1", Headers: map[string]string{"Authorization": "Bearer api-key"}},
		},
	})
	equal(t, p.Hooks["reindex"], &config.Hook{
		Name: "reindex", Queue: "docs/model", QueueNamed: true, Timeout: 10 * time.Minute, Grace: 10 * time.Second,
		Retry: config.RetryOverride{Attempts: new(1)}, OnFailure: "mail", Action: "run",
		On: config.On{Push: &config.Push{
			Repos: []string{"app"}, Branches: glob.List{"main", "release/*"}, Paths: glob.List{"docs/**", "!**/*.png"}, Backfill: true,
		}},
		Run: &config.Run{Shell: "./reindex.sh ${ECLUSE_COMMIT}", Env: map[string]string{"KEY": "api-key", "KEPT": "${HOME}"}, Checkout: true},
	})
	patient.Attempts = 1
	equal(t, p.Hooks["reindex"].Retry.Over(p.Queues["model"].Retry), config.Retry{Policy: patient, OnExit: []int{7}})
	equal(t, p.Hooks["upload"].On.Schedule, &config.Schedule{
		Every: "1 day", Start: "2027-01-04 09:00", Timezone: "Europe/Paris",
		Commits: &config.Commits{Repo: "site", Chunk: 50},
	})
	equal(t, p.Hooks["upload"].HTTP, &config.HTTP{
		URL: "https://example.com/files/{{.job}}", Method: "PUT", BodyFile: "{{.input.name}}", BodyDir: filepath.Join(p.Dir, "out"),
	})
	equal(t, p.Hooks["mail"].Notify.Email, &config.Email{
		From: "ecluse@example.com", To: []string{"a@example.com", "b@example.com"},
		SMTP: config.SMTP{Host: "smtp.example.com", Port: 465, TLS: config.TLSImplicit, Username: "ecluse", Password: "mail"},
	})
}

func TestTheDigestIgnoresLayoutAndSecrets(t *testing.T) {
	text := sample(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	want := mustLoad(t, text, env{"API_KEY": "one"}).Digest
	for name, variant := range map[string]string{
		"BOM":     "\ufeff" + text,
		"UTF-16":  utf16,
		"CRLF":    strings.ReplaceAll(text, "\n", "\r\n"),
		"markers": "---\n" + text + "\n---\n",
		"style":   strings.NewReplacer("10m", `"10m" # a comment`, "[app]", "app").Replace(text),
		"merge":   "x-base: &base {timeout: 10m, queue: other}\n" + strings.Replace(text, "timeout: 10m", "<<: *base", 1),
	} {
		if mustLoad(t, variant, env{"API_KEY": "two", "GIT_TOKEN": "set"}).Digest != want {
			t.Errorf("%s changed the digest", name)
		}
	}
	for _, edit := range [][2]string{{"10m", "11m"}, {"API_KEY", "OTHER_KEY"}, {"../site", "../blog"}, {"reindex.sh", "other.sh"}} {
		if mustLoad(t, strings.ReplaceAll(text, edit[0], edit[1]), nil).Digest == want {
			t.Errorf("%v left the digest as it was", edit)
		}
	}
}

func TestALimitFromTheEnvironmentIsInTheDigest(t *testing.T) {
	digest := func(rate string) string {
		return mustLoad(t, "queues:\n  q:\n    rate: ${RATE}", env{"RATE": rate}).Digest
	}
	if digest("5/1m") == digest("6/1m") {
		t.Error("two rates have one digest")
	}
}

func TestOtherSpellingsMeanTheSame(t *testing.T) {
	text, dir := sample(t), t.TempDir()
	respelt := strings.NewReplacer("true", "Yes", "10m", "600 Seconds", "500/1m", "500/min", "[app]", "app", "main", "refs/heads/main")
	meaning := func(text string) string {
		p := must.Get(loadFile(write(t, dir, "docs/ecluse.yaml", text), env{}.lookup))
		return string(must.Get(json.Marshal([]any{p.Repos, p.Queues, p.Hooks})))
	}
	equal(t, meaning(respelt.Replace(text)), meaning(text))
}

func TestAnAbsentRepoFailsOnlyTheCheck(t *testing.T) {
	p := mustLoad(t, "repos:\n  here: .\n  typo: ../ap\n  url: file:///no/such/repo\n  hidden: ${REPO}\n  far: https://example.com/a.git", env{"REPO": "secret"})
	equal(t, p.Complete(), nil)
	var got []string
	for _, mistake := range mistakesOf(t, p.Check()) {
		cause, _, _ := strings.Cut(mistake.Message, ": give")
		got = append(got, fmt.Sprint(mistake.Line, " ", cause))
	}
	equal(t, got, []string{
		`3 repos.typo: there is no folder "../ap"`,
		`4 repos.url: there is no folder "file:///no/such/repo"`,
		`5 repos.hidden: there is no folder "${REPO}"`,
	})
}

func TestAnUnsetVariableStopsOnlyItsPart(t *testing.T) {
	p := mustLoad(t, sample(t), env{"SMTP_PASSWORD": "mail"})
	equal(t, []bool{
		p.Repos["app"].Unset != nil, p.Queues["model"].Unset != nil, p.Hooks["reindex"].Unset != nil,
		p.Repos["site"].Unset != nil, p.Hooks["mail"].Unset != nil,
	}, []bool{true, true, true, false, false})
	equal(t, mistakesOf(t, p.Repos["app"].Unset),
		config.Mistakes{{File: p.File, Line: 6, Message: "repos.app.token: the environment variable GIT_TOKEN is not set"}})
	equal(t, len(mistakesOf(t, p.Complete())), 3)
}

func TestAVariableIsNeverReadAsYAMLOrAsATemplate(t *testing.T) {
	p := mustLoad(t, "queues:\n  q:\n    concurrency: ${N}\nhooks:\n  a:\n    http:\n      url: ${URL}\n      body: ${X} ${{.input}}",
		env{"N": "5", "URL": "https://example.com/", "X": "a: {{b ${N}"})
	equal(t, p.Hooks["a"].HTTP.Body, "a: {{_brace}}{{_brace}}b ${N} ${{.input}}")
	equal(t, p.Queues["q"].Limits.Concurrency, 5)
	equal(t, p.Secrets, []string{"a: {{b ${N}", "https://example.com/"})
}

func TestPushFilters(t *testing.T) {
	for on, want := range map[string][]bool{
		"":                                       nil,
		"push":                                   {true, false, true},
		"{push: }":                               {true, false, true},
		"{push: {tags: v*}}":                     {false, true, true},
		"{push: {tags: v*, branches: main}}":     {true, true, true},
		"{push: {branches: '!main', per: push}}": {false, false, false},
	} {
		var got []bool
		if push := mustLoad(t, "repos: {app: .}\nhooks:\n  a:\n    run: x\n    on: "+on, nil).Hooks["a"].On.Push; push != nil {
			got = []bool{push.MatchBranch("main"), push.MatchTag("v1"), push.Backfill}
		}
		equal(t, got, want)
	}
}

func TestRepoAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/a.git": "remote", "ssh://git@example.com:22/a": "remote", "git@example.com:a/b.git": "remote",
		"file:///srv/a": "remote", ".": "local", "/srv/a:b": "local", "~/a": "local",
		"ext::sh -c x": "refused", "--upload-pack=x": "refused", "ssh://-oProxyCommand=x/a": "refused", "ssh://-o@host/a": "refused",
		"git@-oX:a": "refused", "host:-a": "refused", "git://example.com/a": "refused", "ext::https://a/b": "refused", "": "refused",
	} {
		got := "refused"
		if p, err := load(t, fmt.Sprintf("repos: {app: {url: %q}}", address), env{"HOME": "/home/test"}); err == nil {
			got = map[bool]string{true: "local", false: "remote"}[p.Repos["app"].Local]
		}
		if got != want {
			t.Errorf("%q is %s, want %s", address, got, want)
		}
	}
}

func TestAFolderOfProjects(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, ".hidden.yaml", "[")
	first := write(t, dir, "a.yaml", "project: a\nqueues: {shared: }")
	write(t, dir, "b.YML", "project: b\nhooks: {x: {run: x, queue: a/shared}}")
	projects, err := config.LoadAll([]string{dir, first}, env{}.lookup)
	if err != nil || len(projects) != 2 || projects[1].Hooks["x"].Queue != "a/shared" {
		t.Fatal(projects, err)
	}

	third := write(t, dir, "c.yaml", "hooks:\n  x: {run: x, queue: a/shard}\n  y: {run: x, queue: nowhere/q}\nproject: B")
	_, err = config.LoadAll([]string{dir}, env{}.lookup)
	mistakes := mistakesOf(t, err)
	for i, want := range []string{`did you mean "shared"`, `no project "nowhere"`, "the same name"} {
		if len(mistakes) != 3 || mistakes[i].File != third || mistakes[i].Line != i+2 || !strings.Contains(mistakes[i].Message, want) {
			t.Fatalf("want %q in\n%v", want, err)
		}
	}

	usual := write(t, dir, "ecluse.yml", "keep: 1d")
	for _, path := range []string{dir, filepath.Join(dir, config.FileName)} {
		files, err := config.Find([]string{path})
		equal(t, []any{files, err}, []any{[]string{usual}, nil})
	}
	for _, path := range []string{t.TempDir(), filepath.Join(dir, "none.yaml")} {
		if _, err := loadFile(path, env{}.lookup); !strings.Contains(mistakesOf(t, err).Error(), "ecluse init") {
			t.Error(err)
		}
	}
}

func TestStarterLoadsInAnyFolder(t *testing.T) {
	for folder, want := range map[string]string{"Été 2027": "Ete-2027", "日本": "project", "null": "null"} {
		dir := filepath.Join(t.TempDir(), folder)
		p, err := loadFile(write(t, dir, config.FileName, config.Starter(dir, ".")), env{}.lookup)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, []any{p.Name, p.Repos["app"].URL, p.Hooks["describe"].On.Push.Backfill, p.Complete()}, []any{want, dir, true, nil})
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, hooks := range []int{1000, 10_000} {
		var text strings.Builder
		for i := range hooks {
			fmt.Fprintf(&text, "  hook%d:\n    on: {schedule: {every: 1 day}}\n    run: ./script.sh\n", i)
		}
		path := write(b, b.TempDir(), config.FileName, "timezone: Europe/Paris\nhooks:\n"+text.String())
		b.Run(fmt.Sprint(hooks), func(b *testing.B) {
			for b.Loop() {
				if _, err := loadFile(path, env{}.lookup); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
