package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
)

const ownerVariable = "COMMAND_TEST_OWNER"

// TestMain lets the test binary play a process that runs one hook until it is killed.
func TestMain(m *testing.M) {
	script := os.Getenv(ownerVariable)
	if script == "" {
		os.Exit(m.Run())
	}
	dir, _ := os.Getwd()
	action := New(&config.Project{Dir: dir}, &config.Hook{Run: &config.Run{Shell: script}}, Options{Warden: OpenWarden("run")})
	_, err := action.Run(context.Background(), startWitness{jobtest.New(job.Event{Job: 36, Attempt: 1}), action.options.Warden})
	fmt.Fprintln(os.Stderr, "the hook ended:", err)
	os.Exit(1)
}

type startWitness struct {
	job.Attempt
	warden *Warden
}

func (w startWitness) Started() {
	_ = os.WriteFile("watchdog", fmt.Append(nil, w.warden.watchdog.pid), 0o600)
}

// owner is a live process with a hook that ignores TERM and has a child.
type owner struct {
	cmd                     *exec.Cmd
	dir                     string
	watchdog, leader, child int
}

func startOwner(t *testing.T, prefix string) *owner {
	o := &owner{cmd: exec.Command(os.Args[0]), dir: t.TempDir()}
	script := `exec ` + prefix + ` /bin/sh -c 'trap "" TERM; sleep 600 & echo $! >child; echo $$ >leader; wait'`
	o.cmd.Dir, o.cmd.Env, o.cmd.Stderr = o.dir, append(os.Environ(), ownerVariable+"="+script), os.Stderr
	o.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := o.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = o.cmd.Process.Kill() })
	o.watchdog, o.leader, o.child = pid(t, o.dir, "watchdog"), pid(t, o.dir, "leader"), pid(t, o.dir, "child")
	return o
}

func (o *owner) killGroup() {
	_ = syscall.Kill(-o.cmd.Process.Pid, syscall.SIGKILL)
	_ = o.cmd.Wait()
}

func (o *owner) hookAlive() bool { return alive(o.leader) || alive(o.child) }

// forgetPid puts the ledger back to how it stands between the fork and its record.
func (o *owner) forgetPid(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(o.dir, "run", "*", ledgerName))
	file, err := os.OpenFile(paths[0], os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	l := &ledger{file}
	entries, err := l.entries()
	if err != nil || l.write(1, entry{mark: entries[0].mark, attempt: entries[0].attempt}) != nil {
		t.Fatal("could not rewrite the ledger", err)
	}
}

func sweep(t *testing.T, dir string) (homes int) {
	t.Helper()
	if err := OpenWarden(filepath.Join(dir, "run")).Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(filepath.Join(dir, "run"))
	return len(left)
}

func eachCrash(t *testing.T, test func(*testing.T, *owner)) {
	t.Run("recorded", func(t *testing.T) { test(t, startOwner(t, "")) })
	t.Run("with a bare environment", func(t *testing.T) { test(t, startOwner(t, "env -i")) })
	t.Run("before the pid is recorded", func(t *testing.T) {
		o := startOwner(t, "")
		o.forgetPid(t)
		test(t, o)
	})
}

func TestWatchdogKillsTheHooksOfAKilledProcess(t *testing.T) {
	eachCrash(t, func(t *testing.T, o *owner) {
		o.killGroup()
		eventually(t, "the hook and the watchdog have gone", func() bool { return !o.hookAlive() && !alive(o.watchdog) })
	})
	if strings.Contains(strings.ToLower(watchdogScript), "ecluse") {
		t.Error("a kill by the program's name would reach the watchdog")
	}
}

func TestSweepKillsWhatAKilledWatchdogLeft(t *testing.T) {
	eachCrash(t, func(t *testing.T, o *owner) {
		if homes := sweep(t, o.dir); homes != 1 || !alive(o.leader) {
			t.Fatal("a sweep touched a live process's hook")
		}
		_ = syscall.Kill(o.watchdog, syscall.SIGKILL)
		eventually(t, "the watchdog has gone", func() bool { return !alive(o.watchdog) })
		o.killGroup()
		if !o.hookAlive() {
			t.Fatal("the hook died before the sweep")
		}
		if homes := sweep(t, o.dir); homes != 0 || o.hookAlive() {
			t.Errorf("%d folders are left; the hook is alive: %t", homes, o.hookAlive())
		}
	})
}

func TestACheckpointWrittenJustBeforeACrashIsHandedOn(t *testing.T) {
	o := startOwner(t, `sh -c 'echo "{\"checkpoint\": 7, \"cost\": 1}" >>"$ECLUSE_REPORT"; exec "$@"' sh`)
	o.killGroup() // It stored nothing that outlives it.
	sweep(t, o.dir)
	r := newRig(t)
	r.options.Warden.dir = filepath.Join(o.dir, "run")
	retried := r.event

	r.event = job.Event{Job: 37, Attempt: 1, Cause: &job.Cause{Job: &job.Job{ID: 36, Attempts: 1}}}
	if got := r.mustRun(`cat`); !strings.Contains(got.result, `"checkpoint":7`) || len(got.Checkpoints) > 0 {
		t.Errorf("the follow-up got %+v", got)
	}
	r.event = retried
	if got := r.mustRun(`cat`); !strings.Contains(got.result, `"checkpoint":7`) || len(got.Checkpoints) != 1 || got.Cost != 0 {
		t.Errorf("the retry got %+v", got)
	}
}

func TestSweepSparesAProcessThatReusedThePid(t *testing.T) {
	before := processClock() - 1
	stranger := exec.Command("sleep", "600")
	stranger.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := stranger.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = stranger.Process.Kill(), stranger.Wait() }()
	for scope, seen := range map[string]int64{pidScope(): before, "an earlier boot": processClock() + 1} {
		dir := t.TempDir()
		home := filepath.Join(dir, "run", strings.Repeat("A", ownerLength))
		listed := fmt.Appendf(nil, "scope %s\n%d mark %d j10.1\n", scope, stranger.Process.Pid, seen)
		if err := errors.Join(os.MkdirAll(home, 0o700), os.WriteFile(filepath.Join(home, ledgerName), listed, 0o600)); err != nil {
			t.Fatal(err)
		}
		if homes := sweep(t, dir); homes != 0 || !alive(stranger.Process.Pid) {
			t.Fatalf("%s: %d folders are left, or the stranger was killed", scope, homes)
		}
	}
}

func TestWardenIsLazyAndReplacesItsWatchdog(t *testing.T) {
	r := newRig(t)
	warden := r.options.Warden
	if err := warden.Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(warden.dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("before any command, its folder gives %v", err)
	}
	r.mustRun(`true`)
	_ = syscall.Kill(warden.watchdog.pid, syscall.SIGKILL)
	<-warden.watchdog.done
	r.mustRun(`true`)
	if !alive(warden.watchdog.pid) {
		t.Error("the watchdog was not replaced")
	}
	err := warden.Close()
	if left, _ := os.ReadDir(warden.dir); err != nil || len(left) > 0 || alive(warden.watchdog.pid) {
		t.Errorf("Close gave %v, and left %v", err, left)
	}
}
