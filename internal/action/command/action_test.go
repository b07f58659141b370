package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/retry"
)

const password = `s3cr"et/value`

// rig runs scripts as hooks of a project in a temporary folder.
type rig struct {
	testing.TB
	project config.Project
	hook    config.Hook
	options Options
	event   job.Event
}

func newRig(t testing.TB) *rig {
	warden := OpenWarden(filepath.Join(t.TempDir(), "run"))
	t.Cleanup(func() {
		if err := warden.Close(); err != nil {
			t.Error(err)
		}
	})
	return &rig{
		TB: t, options: Options{Warden: warden},
		project: config.Project{Dir: t.TempDir(), Secrets: []string{password, "1"}},
		hook:    config.Hook{Grace: time.Minute, Run: &config.Run{Env: map[string]string{"PASSWORD": password}}},
		event:   job.Event{Job: 36, Attempt: 2, Project: "p", Hook: "h", Trigger: job.TriggerSubmit},
	}
}

type outcome struct {
	jobtest.Record
	result string
	err    error
}

// begin starts a script. Its stop cancels the attempt and waits for it.
func (r *rig) begin(script string) (attempt *jobtest.Attempt, wait, stop func() outcome) {
	r.hook.Run.Shell = script
	action := New(&r.project, &r.hook, r.options)
	attempt = jobtest.New(r.event)
	ctx, cancel := context.WithCancel(r.Context())
	done := make(chan outcome, 1)
	go func() {
		result, err := action.Run(ctx, attempt)
		done <- outcome{attempt.Record(), string(result), err}
	}()
	return attempt, func() outcome { return <-done }, func() outcome { cancel(); return <-done }
}

func (r *rig) run(script string) outcome {
	_, wait, _ := r.begin(script)
	return wait()
}

func (r *rig) mustRun(script string) outcome {
	r.Helper()
	got := r.run(script)
	if got.err != nil {
		r.Fatalf("%s: %v\n%s", script, got.err, got.Log)
	}
	return got
}

// pid waits for a script to write one to a file in dir.
func pid(t testing.TB, dir, name string) (pid int) {
	t.Helper()
	eventually(t, name+" is written", func() bool {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(content)))
		return pid > 0
	})
	return pid
}

func alive(pid int) bool {
	found, exists, _ := inspect(pid)
	return exists && !found.zombie
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestStdoutIsTheResult(t *testing.T) {
	r := newRig(t)
	for script, want := range map[string]string{
		`true`:                       ``,
		`echo hello; echo no >&2`:    `"hello"`,
		`printf '{\n "a": 1\n}\r\n'`: `{"a":1}`,
		`printf 'a\000b\377'`:        "\"a\uFFFDb\uFFFD\"",
		`cat`:                        `{"job":"j10","attempt":2,"project":"p","hook":"h","trigger":"submit"}`,
		`echo "is $PASSWORD"`:        `"is ***"`,
	} {
		if got := r.mustRun(script); got.result != want || !got.Started {
			t.Errorf("%s: got %s, want %s", script, got.result, want)
		}
	}
}

func TestAFloodIsCutAndSaysSo(t *testing.T) {
	got := newRig(t).mustRun(`head -c 6000000 /dev/zero`)
	if len(got.result) > job.MaxResultBytes || !json.Valid([]byte(got.result)) || !strings.Contains(got.result, "was cut") {
		t.Errorf("got a result of %d bytes", len(got.result))
	}
}

func TestAHugeEventMayBeReadOrIgnored(t *testing.T) {
	r := newRig(t)
	r.event.Push = &job.Push{Commits: []job.Commit{{Message: strings.Repeat("m", job.MaxOriginBytes)}}}
	r.mustRun(`true`)
	if size, _ := strconv.Atoi(r.mustRun(`wc -c`).result); size <= job.MaxOriginBytes {
		t.Errorf("the hook read %d bytes", size)
	}
}

type folderRepos struct{ err error }

func (f folderRepos) Dir(_ context.Context, repo, _ string) (string, error) {
	return "/repos/" + repo, f.err
}
func (folderRepos) Checkout(_ context.Context, _, commit, into string) error {
	return os.WriteFile(filepath.Join(into, "file"), []byte(commit), 0o400)
}

func TestEnvironment(t *testing.T) {
	t.Setenv("ECLUSE_TOKEN", "admin")
	t.Setenv("CLOUD_KEY", "key")
	t.Setenv("http_proxy", "http://127.0.0.1:1")
	t.Setenv("no_proxy", "example.com")
	r := newRig(t)
	r.event.Input = json.RawMessage(`"$(touch x) é"`)
	r.event.Push = &job.Push{Repo: "app", Branch: "main", After: "abc"}
	r.options.Repos = folderRepos{}
	const show = `echo "$ECLUSE_TOKEN$CLOUD_KEY|$ECLUSE_JOB_ID $ECLUSE_ATTEMPT $ECLUSE_PROJECT $ECLUSE_HOOK $ECLUSE_TRIGGER` +
		`|$ECLUSE_INPUT|$ECLUSE_REPO $ECLUSE_REPO_DIR $ECLUSE_BRANCH $ECLUSE_COMMIT|$ECLUSE_GATEWAY $ECLUSE_JOB_TOKEN $no_proxy"`
	const common = `"|j10 2 p h submit|$(touch x) é|app /repos/app main abc|`
	if got := r.mustRun(show).result; got != common+`  example.com"` {
		t.Errorf("got %s", got)
	}
	r.options.Gateway = func() string { return "http://127.0.0.1:2/gateway/p" }
	if got := r.mustRun(show).result; got != common+`http://127.0.0.1:2/gateway/p *** example.com,127.0.0.1"` {
		t.Errorf("with a gateway, got %s", got)
	}
	for _, input := range []string{`"a\u0000"`, `"` + strings.Repeat("x", 200_000) + `"`} {
		r.event.Input = json.RawMessage(input)
		if got := r.mustRun(`echo "${ECLUSE_INPUT-unset}"`).result; got != `"unset"` {
			t.Errorf("an input unfit for a variable gave %.20s", got)
		}
	}
}

func TestCheckoutIsThrownAway(t *testing.T) {
	r := newRig(t)
	r.hook.Run.Checkout, r.options.Repos = true, folderRepos{}
	if err := r.run(`true`).err; err == nil || !strings.Contains(err.Error(), "needs a commit") {
		t.Errorf("with no commit, got %v", err)
	}
	r.event.Push = &job.Push{Repo: "app", After: "abc"}
	got := r.mustRun(`cd "$ECLUSE_CHECKOUT"; cat file; chmod 500 .; printf %s "$PWD" >&2`)
	if _, err := os.Stat(strings.Replace(got.Log, "abc", "", 1)); got.result != `"abc"` || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %s, and the tree: %v", got.result, err)
	}
	r.options.Repos = folderRepos{retry.Transient(errors.New("no route"))}
	if got := r.run(`true`); got.Started || retry.Judge(got.err).Verdict != retry.VerdictTransient {
		t.Errorf("with the repo away, got %+v", got)
	}
}

func TestVerdicts(t *testing.T) {
	r := newRig(t)
	r.options.QueueRetry.OnExit = []int{9}
	for script, want := range map[string]string{
		`echo out; echo "bad $PASSWORD" >&2; exit 3`: "permanent exit 3 0s false exit 3: bad ***",
		`exit 75`:                             "transient exit 75 0s false exit 75",
		`exit 9`:                              "transient exit 9 0s false exit 9",
		`kill -KILL $$`:                       "transient signal KILL 0s false signal KILL",
		`kill -USR1 $$`:                       "permanent signal USR1 0s false signal USR1",
		`echo 'line 429: a429b'; exit 1`:      "permanent exit 1 0s false exit 1: line 429: a429b",
		`echo HTTP 429 >&2; echo bye; exit 1`: "throttled exit 1 0s true exit 1: HTTP 429",
		`echo Connection refused; exit 7`:     "transient exit 7 0s true exit 7: Connection refused",
		`echo '{"retry_after": "30s"}' >>"$ECLUSE_REPORT"; exit 1`: "throttled exit 1 30s false exit 1",
	} {
		e := retry.Judge(r.run(script).err)
		if got := fmt.Sprintf("%s %s %s %t %v", e.Verdict, e.Kind, e.After, e.Guessed, e); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestWhatCannotRunSaysWhy(t *testing.T) {
	r := newRig(t)
	r.mustRun(`printf '#!/bin/sh\r\n' >crlf; echo true >bare; chmod +x crlf bare; echo >plain`)
	for name, want := range map[string]string{
		"no-such-program": "command not found", "./absent": "command not found",
		"./crlf": "CRLF", "./bare": "#!/bin/sh", "./plain": "chmod +x",
	} {
		r.hook.Run.Argv = []string{name}
		if e := retry.Judge(r.run("").err); e.Verdict != retry.VerdictPermanent || !strings.Contains(e.Error(), want) {
			t.Errorf("%s: got %s: %v", name, e.Verdict, e)
		}
	}
	r.hook.Run.Argv = []string{"echo", "$HOME"}
	if got := r.mustRun("").result; got != `"$HOME"` {
		t.Errorf("a list went through a shell: %s", got)
	}
}

func TestArtifacts(t *testing.T) {
	got := newRig(t).run(`echo private >outside; here=$PWD; cd "$ECLUSE_ARTIFACTS"; mkdir sub; echo a >sub/a
		echo "<$PASSWORD>" >b; ln -s "$here/outside" link; ln -s "$here" dirlink; mkfifo fifo; exit 1`)
	if diff := cmp.Diff(map[string]string{"sub/a": "a\n", "b": "<*************>\n"}, got.Artifacts); diff != "" {
		t.Error(diff)
	}
	if got.err == nil || strings.Count(got.Log, "not a regular file") != 3 || !strings.Contains(got.Log, "was masked") {
		t.Errorf("got %v, and the log:\n%s", got.err, got.Log)
	}
}

func TestScratchOfOneAttemptIsClosedToTheNext(t *testing.T) {
	r := newRig(t)
	for _, first := range []string{
		`true`, `touch "$ECLUSE_ARTIFACTS/a"`, `echo '{"cost": 5}' >"$ECLUSE_REPORT"`,
		`rm -r "$ECLUSE_ARTIFACTS" "$ECLUSE_REPORT"`, `rmdir "$ECLUSE_ARTIFACTS"; ln -s "$PWD" "$ECLUSE_ARTIFACTS"`,
	} {
		if got := r.mustRun(`echo "$ECLUSE_REPORT" >old; ` + first); got.Artifacts["old"] != "" {
			t.Errorf("%s: a link was followed", first)
		}
		got := r.mustRun(`test ! -e "$(cat old)" && ls -A "$ECLUSE_ARTIFACTS" && cat "$ECLUSE_REPORT"`)
		if got.result != "" || got.Cost != 0 || len(got.Artifacts) != 0 {
			t.Errorf("after %s: %+v", first, got)
		}
	}
}
