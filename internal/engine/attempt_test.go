package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/retry"
)

func always(err error) action { return func(context.Context, job.Attempt) error { return err } }

func TestVerdicts(t *testing.T) {
	for _, test := range []struct {
		name   string
		run    action
		change func(*engine.Hook)
		starts []string
		kind   string
	}{
		{name: "permanent", run: always(errRefused), starts: []string{"h@0"}, kind: "error"},
		{name: "transient", run: always(retry.Transient(errRefused)), starts: []string{"h@0", "h@1", "h@3"}, kind: "transient"},
		{name: "panic", run: func(context.Context, job.Attempt) error { panic("no") }, starts: []string{"h@0"}, kind: "panic"},
		{name: "goexit", run: func(context.Context, job.Attempt) error { runtime.Goexit(); return nil }, starts: []string{"h@0"}, kind: "error"},
		{
			name: "timeout", run: takes(time.Hour), change: func(h *engine.Hook) { h.Timeout = 10 * time.Second },
			starts: []string{"h@0", "h@11", "h@23"}, kind: "timeout",
		},
		{
			name: "throttled past its patience", run: always(retry.Throttled(errRefused, 20*time.Second)),
			change: func(h *engine.Hook) { h.Retry.Patience = 30 * time.Second },
			starts: []string{"h@0", "h@20", "h@40", "h@60", "h@80"}, kind: "throttled",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
				w.hook("h", test.run, func(h *engine.Hook) {
					if test.change != nil {
						test.change(h)
					}
				})
				n := w.open(engine.AllWork)
				ended := n.wait(n.submit(job.Spec{Hook: "h"}))
				w.wantStarts(test.starts...)
				must.Equal(t, "ending", fmt.Sprint(ended.State, " ", ended.Partial, " ", ended.ErrorKind), "failed true "+test.kind)
				must.Equal(t, "tries", len(must.Get(n.Detail(t.Context(), ended.ID)).Tries), len(test.starts))
			})
		})
	}
}

func TestAnEmptyAccountHoldsTheQueueAndFailsNoJob(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 3, Adaptive: true}, func(t *testing.T, w *world) {
		w.hook("h", func(context.Context, job.Attempt) error {
			if time.Sleep(time.Second); time.Since(w.began) < 20*time.Minute {
				return retry.Blocked(errRefused)
			}
			return nil
		})
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 1, 50)...)
		time.Sleep(15 * time.Minute)
		must.Equal(t, "reason", must.Get(n.Batch(t.Context(), id)).Waiting, "the queue holds: the provider has blocked the account: refused")
		if probes := len(w.started()); probes > 15 {
			t.Errorf("%d starts on an empty account", probes)
		}
		must.Equal(t, "succeeded", n.finish(id).Succeeded, 50)
	})
}

func TestAnOutageSparesTheBacklog(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 10, Adaptive: true}, func(t *testing.T, w *world) {
		w.hook("h", func(context.Context, job.Attempt) error {
			if time.Sleep(20 * time.Millisecond); time.Since(w.began) < 5*time.Minute {
				return retry.Transient(errRefused)
			}
			return nil
		})
		n := w.open(engine.AllWork)
		if batch := n.finish(n.batch(specs("h", 1, 1000)...)); batch.Failed > 10 {
			t.Errorf("%d of 1000 jobs failed", batch.Failed)
		}
	})
}

func TestACheckpointCarriesItsCountsToTheNextAttempt(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", func(_ context.Context, a job.Attempt) error {
			if a.Event().Attempt > 1 {
				a.Count("pages", 5)
				return nil
			}
			a.Count("pages", 2)
			if err := a.Checkpoint(json.RawMessage(`{"page":2}`)); err != nil {
				return err
			}
			a.Count("pages", 1)
			a.Progress(job.Progress{Percent: 40, Step: "fetch"})
			time.Sleep(time.Second)
			return retry.Transient(errRefused)
		})
		n := w.open(engine.AllWork)
		id := n.batch(spec("h", 1))
		time.Sleep(500 * time.Millisecond)
		must.Equal(t, "live progress", n.jobs(job.Filter{})[0].Progress, job.Progress{Percent: 40, Step: "fetch"})
		must.Equal(t, "pages", n.finish(id).Counts["pages"], 7)
		must.Equal(t, "checkpoint", string(w.started()[1].Checkpoint), `{"page":2}`)
		must.Equal(t, "error", n.jobs(job.Filter{})[0].Error, nil)
	})
}

func TestAFloodKeepsTheStartAndEndOfTheLog(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", func(_ context.Context, a job.Attempt) error {
			fmt.Fprint(a.Log(), "first")
			for range 40 {
				fmt.Fprint(a.Log(), strings.Repeat("x", 1<<20))
				time.Sleep(30 * time.Millisecond)
			}
			fmt.Fprint(a.Log(), "last")
			return nil
		})
		n := w.open(engine.AllWork)
		id := n.wait(n.submit(spec("h", 1))).ID
		var log []byte
		for complete := false; !complete; {
			part := must.Get(n.Log(t.Context(), id, int64(len(log))))
			log, complete = append(log, part.Data...), part.Complete
		}
		must.Equal(t, "log", strings.ReplaceAll(string(log), "x", ""), "first\n[ecluse: 37486601 bytes left out]\nlast")
	})
}

func TestArtifactsComeBackWhole(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		files := map[string]string{"empty": "", "a/exact": strings.Repeat("e", 1<<20), "large": strings.Repeat("0123456", 400_000)}
		w.hook("h", func(_ context.Context, a job.Attempt) error {
			if a.SaveArtifact("../out", strings.NewReader("")) == nil {
				t.Error("an artifact was saved outside its job")
			}
			for name, content := range files {
				if err := a.SaveArtifact(name, strings.NewReader(content)); err != nil {
					return err
				}
			}
			return nil
		})
		n := w.open(engine.AllWork)
		id := n.wait(n.submit(spec("h", 1))).ID
		for name, content := range files {
			must.Equal(t, name+" is whole", string(must.Get(io.ReadAll(must.Get(n.Artifact(t.Context(), id, name))))) == content, true)
		}
	})
}

func TestShutdownHandsAttemptsBack(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", takes(time.Minute), func(h *engine.Hook) { h.Retry.Attempts = 2 })
		w.hook("once", takes(time.Minute), func(h *engine.Hook) { h.Retry.Attempts = 1 })
		idle := w.open(engine.NoWork)
		again, once := idle.submit(spec("h", 1)), idle.submit(spec("once", 2))
		for range 3 {
			n := w.open(engine.AllWork)
			time.Sleep(time.Second)
			n.stop()
		}
		n := w.open(engine.AllWork)
		must.Equal(t, "interrupted", fmt.Sprint(n.wait(again).State, n.job(again).Attempts), "succeeded4")
		must.Equal(t, "at most once", fmt.Sprint(n.wait(once).State, n.job(once).Attempts, n.job(once).Partial), "failed1 true")
	})
}

func TestJobsOutliveTheirHookAndFollowItToAnotherQueue(t *testing.T) {
	simulate(t, gate.Limits{MinDelay: time.Hour}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 1, 2)...)
		time.Sleep(time.Second)
		delete(w.hooks, "h")
		w.declare(n)
		must.Equal(t, "reason", n.jobs(job.Filter{})[0].Waiting, "its hook is no longer declared")
		time.Sleep(time.Second)
		w.hook("h", nil, func(h *engine.Hook) { h.Queue = "p/free" })
		w.declare(n)
		n.finish(id)
		w.wantStarts("1@0", "2@2")
	})
}
