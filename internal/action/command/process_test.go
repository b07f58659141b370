package command

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/job/jobtest"
)

func TestCancelEndsEveryProcess(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		grace  time.Duration
	}{
		"child":              {`sleep 600 & echo $! >child; wait`, time.Hour},
		"exits 0 on TERM":    {`trap 'exit 0' TERM; sleep 600 & echo $! >child; wait`, time.Hour},
		"stopped child":      {`sleep 600 & kill -STOP $!; echo $! >child; wait`, time.Hour},
		"closed its streams": {`exec >/dev/null 2>&1; sleep 600 & echo $! >child; wait`, time.Hour},
		"child ignores TERM": {`sh -c 'trap "" TERM; echo $$ >child; exec sleep 600' >/dev/null 2>&1 & wait`, 20 * time.Millisecond},
		"group of its own":   {`bash -c 'set -m; sleep 600 & echo $! >child; wait'`, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.hook.Grace = c.grace
			_, _, stop := r.begin(c.script)
			child := pid(t, r.project.Dir, "child")
			got := stop()
			if !errors.Is(got.err, context.Canceled) || alive(child) {
				t.Errorf("got %v; the child is alive: %t", got.err, alive(child))
			}
			if killed := strings.Contains(got.Log, "was killed"); killed != (c.grace < time.Hour) {
				t.Errorf("the log says: %s", got.Log)
			}
		})
	}
}

func TestLeftoversAreStopped(t *testing.T) {
	for name, redirect := range map[string]string{"holding the pipes": "", "silent": ">/dev/null 2>&1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			got := r.mustRun(`sleep 600 ` + redirect + ` & echo $! >child; echo done`)
			if got.result != `"done"` || alive(pid(t, r.project.Dir, "child")) || !strings.Contains(got.Log, "left processes") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestADaemonThatHoldsThePipesIsLeftAlone(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("no setsid program")
	}
	r := newRig(t)
	got := r.mustRun(`setsid sh -c 'echo $$ >daemon; exec sleep 600' & until [ -s daemon ]; do sleep 0.01; done; echo done`)
	daemon := pid(t, r.project.Dir, "daemon")
	if err := r.options.Warden.Close(); err != nil || got.result != `"done"` || !alive(daemon) {
		t.Fatalf("got %+v, %v", got, err)
	}
	_ = syscall.Kill(daemon, syscall.SIGKILL)
}

func BenchmarkTrue(b *testing.B) {
	path, err := exec.LookPath("true")
	if err != nil {
		b.Fatal(err)
	}
	r := newRig(b)
	r.hook.Run.Argv = []string{path}
	action := New(&r.project, &r.hook, r.options)
	measure := func(name string, once func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetParallelism(4)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if err := once(); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
	measure("os/exec", func() error { return exec.Command(path).Run() })
	measure("action", func() error {
		_, err := action.Run(b.Context(), jobtest.New(r.event))
		return err
	})
}
