package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/retry"
)

func TestThenWaitsForSpawnsAndGetsTheResults(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w *world) {
		w.hook("split", func(_ context.Context, a job.Attempt) error {
			if err := a.Spawn(spec("h", 7)); err != nil || a.Event().Attempt > 1 {
				return err
			}
			return retry.Transient(errRefused)
		}, func(h *engine.Hook) { h.Then = "merge" })
		w.hook("merge", nil, func(h *engine.Hook) { h.Then = "announce" })
		w.hook("announce", nil)
		n := w.open(engine.OwnWork)
		batch := n.finish(n.batch(specs("split", 1, 2)...))
		must.Equal(t, "jobs", batch.Tally, job.Tally{Total: 4, Succeeded: 4})
		must.Equal(t, "follow-ups", batch.FollowUps, job.Tally{Total: 2, Succeeded: 2})
		merge := w.started()[6]
		must.Equal(t, "merge", fmt.Sprintf("%s %s %s", merge.Hook, merge.Trigger, merge.Cause.Batch.Results), "merge then [1 2]")
		must.Equal(t, "last", w.started()[7].Hook, "announce")
	})
}

func TestThenFollowsALoneJob(t *testing.T) {
	simulate(t, gate.Limits{}, func(_ *testing.T, w *world) {
		w.hook("first", nil, func(h *engine.Hook) { h.Then = "h" })
		n := w.open(engine.AllWork)
		n.finish(n.job(n.submit(spec("first", 1))).Batch)
		w.wantStarts("1@0", "h@0")
	})
}

func TestACleanUpGetsNoCleanUp(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", always(errRefused), func(h *engine.Hook) { h.OnFailure, h.Then = "h", "never" })
		w.hook("never", nil)
		n := w.open(engine.OwnWork)
		must.Equal(t, "follow-ups", n.finish(n.batch(spec("h", 1))).FollowUps, job.Tally{Total: 1, Failed: 1})
		must.Equal(t, "cause", *w.started()[1].Cause.Job.Error, "refused")
	})
}

func TestABadSpawnFailsItsJobAndAddsNothing(t *testing.T) {
	for hook, expected := range map[string]struct {
		total int64
		says  string
	}{"loop": {33, "at most 16 deep"}, "lop": {1, `no hook "lop" (did you mean "loop"?)`}} {
		simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
			w.hook("loop", func(_ context.Context, a job.Attempt) error {
				_ = a.Spawn(spec("h", 0))
				return a.Spawn(spec(hook, 0))
			})
			n := w.open(engine.OwnWork)
			batch := n.finish(n.batch(spec("loop", 0)))
			must.Equal(t, "total", batch.Total, expected.total)
			if failed := n.jobs(job.Filter{States: []job.State{job.Failed}}); len(failed) != 1 || !strings.Contains(*failed[0].Error, expected.says) {
				t.Errorf("failed = %+v, want one that says %q", failed, expected.says)
			}
		})
	}
}

func TestAThenThatTwoHooksShareIsFollowedAfterEachRun(t *testing.T) {
	simulate(t, gate.Limits{}, func(_ *testing.T, w *world) {
		w.hook("h", nil, func(h *engine.Hook) { h.Then = "shared" })
		w.hook("other", nil, func(h *engine.Hook) { h.Then = "shared" })
		w.hook("shared", takes(time.Second), func(h *engine.Hook) { h.Then = "last" })
		w.hook("last", nil)
		n := w.open(engine.AllWork)
		late := spec("other", 2)
		late.RunAt = n.engine.Store().Now().Add(5 * time.Second)
		n.finish(n.batch(spec("h", 1), late))
		w.wantStarts("1@0", "shared@0", "last@1", "2@5", "shared@5", "last@6")
	})
}
