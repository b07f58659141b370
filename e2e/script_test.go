package e2e

import (
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

// TestCommands runs each script three ways: neither a server nor PostgreSQL may change what it sees.
func TestCommands(t *testing.T) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) {
		t.Parallel()
		runScripts(t, "testdata/commands", false)
	})
	t.Run("served", func(t *testing.T) {
		t.Parallel()
		runScripts(t, "testdata/commands", true)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		runScripts(t, "testdata/commands", true)
	})
}

// TestScenarios runs the scripts that need no server, or start their own.
func TestScenarios(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/scenarios", false)
}

type projectKey struct{}

func runScripts(t *testing.T, dir string, served bool) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, harness.Environment(env.WorkDir)...)
			project := harness.In(env.T().(testing.TB), env.WorkDir)
			env.Values[projectKey{}] = project
			project.Repo("repo", 5)
			if database := storetest.Database(env.T().(testing.TB)); !store.IsFile(database) {
				env.Setenv("ECLUSE_DATABASE", database)
				project.Env = append(project.Env, "ECLUSE_DATABASE="+database)
			}
			if served {
				env.Defer(project.Serve().Kill)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   scriptExits,
			"capture": scriptCapture,
			"serve":   scriptServe,
		},
	})
}

// scriptExits is "exits CODE PROGRAM ARG...": exec, with an exact exit code.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// scriptCapture is "capture NAME FILE PATTERN": it sets $NAME to the pattern's first group.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
	if match == nil {
		ts.Fatalf("no match for %s in %s", args[2], args[1])
	}
	ts.Setenv(args[0], strings.TrimSpace(match[1]))
}

// scriptServe is "serve FLAG...": it starts a server, and sets $URL and $ADMIN_TOKEN.
func scriptServe(ts *testscript.TestScript, _ bool, args []string) {
	server := ts.Value(projectKey{}).(*harness.Project).Serve(args...)
	ts.Defer(server.Kill)
	ts.Setenv("URL", server.URL)
	ts.Setenv("ADMIN_TOKEN", server.Token)
}
