package config_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
)

// hook starts a file whose fourth line is the first key of a hook.
const hook = "repos: {app: .}\nhooks:\n  a:\n    "

// gateway ends a file with a queue that has an upstream.
const gateway = "\nqueues: {ai: {upstream: {url: 'https://example.com'}}}"

func TestEachMistakeGetsOneMessageOnItsLine(t *testing.T) {
	laughs := []string{"x-0: &n0 [a, a]"}
	for i := range 25 {
		laughs = append(laughs, fmt.Sprintf("x-%d: &n%[1]d [*n%d, *n%[2]d, *n%[2]d]", i+1, i))
	}
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"# nothing\n", 0, "empty"},
		{"keep: 1d\n---\nkeep: 2d", 2, "second document"},
		{"keep: 1d\n# caf\xe9", 2, "UTF-8"},
		{"hooks:\n\ta: {}", 2, "spaces, not tabs"},
		{"hooks:\n  a:\n    run: x\n\tqueue: q", 4, "spaces, not tabs"},
		{"keep: \"1d\nhooks:\n", 1, "quotes"},
		{"repos: {app: {url: ${URL}}}", 1, "holds ${NAME}"},
		{"```yaml\nkeep: 1d\n```", 1, "backticks"},
		{"project:\u00a0a\nkeep: 1d", 1, "non-breaking"},
		{strings.Join(laughs, "\n"), 0, "aliases"},
		{"x-a: &a [*a]", 0, "aliases"},
		{strings.Repeat("#", 5<<20), 0, "above 4 MiB"},
		{"- a", 1, "expected keys"},
		{"keep: 1d\nkeep: 2d", 2, "already set on line 1"},
		{"keep: 30", 1, "ambiguous"},
		{"project: ../x", 1, "not a name"},
		{"timezone: Mars/Base", 1, "not a time zone"},
		{"repos:\n  app: .\n  App: .", 3, "letter case"},
		{"repos:\n  app:\n    ulr: .", 3, `unknown key "ulr"`},
		{"queues:\n  q:\n    concurency: 1", 3, `queues.q: unknown key "concurency" (did you mean "concurrency"?)`},
		{"queues:\n  q:\n    concurrency:", 3, "has no value"},
		{"queues:\n  q:\n    concurrency: 0", 3, `"none" lifts`},
		{"queues:\n  q:\n    concurrency: ${N}", 3, "N is not set"},
		{"queues:\n  q:\n    rate:\n      - 5/s\n      - 500", 5, "not a rate"},
		{"queues:\n  q:\n    rate: [10,000/1d]", 3, "no comma"},
		{"queues:\n  q:\n    retry: {base: 1m, max: 1s}", 3, "below base"},
		{"queues:\n  q:\n    retry: {jitter: NaN}", 3, "from 0 to 1"},
		{"hooks:\n  a: {run: x, on: push}", 2, "no repo to watch"},
		{hook + "queue: default", 3, "needs one of"},
		{hook + "rnu: x\n    run: x", 4, `did you mean "run"`},
		{hook + "Run: x", 4, `did you mean "run"`},
		{hook + "run: echo a: b", 4, `holds ": "`},
		{hook + "run: ! grep x", 4, "starts with !"},
		{hook + "run: []", 4, "empty"},
		{hook + "agent:\n      model: m\n      prompt: p\n      via: default", 7, `queue "default" has no upstream`},
		{hook + "agent: {via: ia, model: m, prompt: p}" + gateway, 4, `no queue "ia"`},
		{hook + "agent: {via: ai, model: m}" + gateway, 4, "needs prompt"},
		{hook + "agent: {via: ai, model: m, prompt: p, repo: ap}" + gateway, 4, `did you mean "app"`},
		{hook + "agent: {via: ai, model: m, prompt: p, parameters: {stream: true}}" + gateway, 4, "set by ecluse"},
		{hook + "index: {model: m}", 4, "needs via"},
		{hook + "index: {via: ai, model: m, batch: 5000}" + gateway, 4, "from 1 to 2048"},
		{hook + "index: {via: ai, model: m, chunk_bytes: 5}" + gateway, 4, "at least 100"},
		{hook + "index: {via: ai, model: m, table: t}" + gateway, 4, "only with pgvector"},
		{hook + "index: {via: ai, model: m, pgvector: localhost}" + gateway, 4, "postgres://"},
		{hook + "index: {via: ai, model: m, pgvector: 'postgres://', table: a;b}" + gateway, 4, "a-z, 0-9 and _"},
		{hook + "index: {via: ai, model: m}\n    on: {push: {branches: 'release/*'}}" + gateway, 4, "needs branch"},
		{hook + "index: {via: ai, model: m, sqlite: i.db}\n  b:\n    index: {via: ai, model: n, sqlite: ./i.db}" + gateway, 6, "same place as hook a"},
		{hook + "http: {url: 'http://a/'}\n    run: x", 5, "cannot stand beside http"},
		{hook + "queue: dfeault\n    run: x", 4, `did you mean "default"`},
		{hook + "then: zzz\n    run: x", 4, `no hook "zzz"`},
		{hook + "then: b\n    run: x\n  b: {run: x, then: a}", 4, "a then b then a"},
		{hook + "env: {A: '${B:-c}'}\n    run: x", 4, "takes no default"},
		{hook + "env: {A: b}\n    http: {url: 'http://a/'}", 4, "only with run"},
		{hook + "http: {url: 'https://{{.input}}/'}", 4, "host"},
		{hook + "http: {url: 'https://a/', body: '{{.input'}", 4, "bad template"},
		{hook + "http:\n      url: https://a/\n      body: {{.input}}", 6, "put quotes"},
		{hook + "http: {url: 'https://a/', body_file: '{{.input}}'}", 4, "body_dir"},
		{hook + "notify: {slack: '#general'}", 4, "not a web address"},
		{hook + "run: x\n    on: {push: {repos: ap}}", 5, `did you mean "app"`},
		{hook + "run: x\n    on: {push: {branches: []}}", 5, "empty"},
		{hook + "run: x\n    on: {push: {paths: docs/}}", 5, "add **"},
		{hook + "run: x\n    on:\n      push:\n        paths:\n          - !docs/**", 8, "starts with !"},
		{hook + "run: x\n    on:\n      push:\n        paths: [*.md]", 7, "starts with *"},
		{hook + "run: x\n    on:\n      push:\n        branches: main, dev", 7, "put [ ]"},
		{hook + "http: https://example.com/", 4, "the keys here are url"},
		{hook + "run: x\n    retry: 5", 5, "the keys here are attempts"},
		{hook + "run: x\n    on: {schedule: '0 9 * * *'}", 5, "the keys here are every, at, cron"},
		{hook + "run: x\n    on: {schedule: {every: day, at: '09:00'}}", 5, "give every a start"},
		{hook + "run: x\n    on: schedule", 5, "needs one of every"},
		{hook + "run: x\n    on:\n      schedule:\n        cron: */5 * * * *", 7, "starts with *"},
		{hook + "run: x\n    on:\n      schedule:\n        every: day\n        start: 03/04/2027", 8, "ambiguous"},
	} {
		_, err := load(t, c.text, nil)
		if err == nil {
			t.Errorf("%.200q was accepted", c.text)
		} else if got := mistakesOf(t, err); len(got) != 1 || got[0].Line != c.line || !strings.Contains(got[0].Message, c.want) {
			t.Errorf("%.200q: want %q on line %d, got\n%v", c.text, c.want, c.line, err)
		}
	}
}

func TestMistakesAreListedTogetherInOrder(t *testing.T) {
	_, err := load(t, "hooks:\n  a: {run: x, then: zzz}\n  b: {run: x, env: {A: '${A}'}}\nkeep: x\ntimezone: y", nil)
	var lines []int
	for _, mistake := range mistakesOf(t, err) {
		lines = append(lines, mistake.Line)
	}
	equal(t, lines, []int{2, 3, 4, 5})
}

func TestNoMessageQuotesTheEnvironment(t *testing.T) {
	lines := strings.Split(sample(t)+"    then: x\nproject: x\nkeep: x", "\n")
	plainValue := regexp.MustCompile(`(\w+): (?:"[^"]*"|\[[^\]]*\]|[^{,}]+)`)
	refused := 0
	for i, line := range lines {
		for _, span := range plainValue.FindAllStringSubmatchIndex(line, -1) {
			edited := strings.Join(lines[:i], "\n") + "\n" + line[:span[3]] + `: "${S}"` + line[span[1]:] + "\n" + strings.Join(lines[i+1:], "\n")
			for _, secret := range []string{"hunter2", "hunter2/[hunter2:"} {
				_, err := load(t, edited, env{"S": secret})
				if strings.Contains(fmt.Sprint(err), "hunter2") {
					t.Errorf("%s: %v", line, err)
				}
				refused += strings.Count(fmt.Sprint(err), "filled in from the environment")
			}
		}
	}
	if refused < 20 {
		t.Errorf("only %d values were refused", refused)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample(f))
	f.Add("x-a: &a {<<: [], run: x}\nhooks: {a: {<<: *a, on: [push, {}]}}")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		project, err := loadFile(write(t, dir, config.FileName, text), env{}.lookup)
		if err != nil {
			equal(t, problem.KindOf(err), problem.Invalid)
			return
		}
		for _, hook := range project.Hooks {
			if hook.Action == "" || hook.Timeout <= 0 {
				t.Errorf("accepted %+v", hook)
			}
		}
	})
}
