package engine_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

func once(i int, s *job.Spec) { s.Once = fmt.Sprint("commit ", i) }

func TestAnIdempotencyKeyMakesOneJob(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		n := w.open(engine.NoWork)
		var callers sync.WaitGroup
		ids := make([]job.ID, 20)
		for i := range ids {
			callers.Go(func() { ids[i] = must(n.engine.Submit(t.Context(), "p", spec("h", 1), "key")).ID })
		}
		callers.Wait()
		stored := n.jobs(job.Filter{})
		want(t, "jobs", len(stored), 1)
		for _, id := range ids {
			want(t, "id", id, stored[0].ID)
		}
		_, err := n.engine.Submit(t.Context(), "p", spec("h", 2), "key")
		want(t, "another input", problem.KindOf(err), problem.Conflict)
	})
}

func TestWorkIsDoneOnceUnlessItFailedOrIsForced(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w *world) {
		w.hook("h", failFirst(func(input string) error {
			if input == "1" && len(w.started()) == 2 {
				return errRefused
			}
			return nil
		}))
		left := w.open(engine.NoWork).batch(specs("h", 0, 1, once)...)
		n := w.open(engine.OwnWork)
		receipt := n.batchOf(job.TriggerBackfill, append(specs("h", 0, 2, once), specs("h", 2, 2, once)...)...)
		want(t, "receipt", fmt.Sprint(receipt.Batch.Total, receipt.Batch.Skipped, receipt.Holders), fmt.Sprint(1, 3, []job.BatchID{left}))
		n.finish(receipt.Batch.ID)
		want(t, "again", n.finish(n.batch(specs("h", 0, 2, once)...)).Skipped, 2)
		n.finish(must(n.engine.SubmitBatch(t.Context(), engine.Submission{Project: "p", Force: true, Jobs: engine.Specs(specs("h", 0, 0, once)...)})).Batch.ID)
		w.wantStarts("0@0", "1@0", "2@0", "1@0", "0@0")
	})
}

func TestAnAbandonedBatchLeavesNothingAndHidesNoWork(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 100}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		rival := make(chan job.BatchID)
		_, err := n.engine.SubmitBatch(t.Context(), engine.Submission{Project: "p", Jobs: func(yield func(job.Spec, error) bool) {
			for _, s := range specs("h", 1, 4500, once, func(_ int, s *job.Spec) { s.Chain = "main" }) {
				yield(s, nil)
			}
			go func() { rival <- n.batch(specs("h", 1, 1, once, func(_ int, s *job.Spec) { s.Chain = "main" })...) }()
			time.Sleep(time.Second)
			want(t, "jobs seen while it fills", len(n.jobs(job.Filter{})), 0)
			yield(job.Spec{}, errRefused)
		}})
		want(t, "error", errors.Is(err, errRefused), true)
		want(t, "rival", n.finish(<-rival).Tally, job.Tally{Total: 1, Succeeded: 1})
		want(t, "starts", len(w.started()), 1)
		want(t, "unsealed", len(must(store.Get(t.Context(), n.engine.Store(), (*store.View).Unsealed))), 0)
	})
}

func TestAFailedOperationIsUndoneAlone(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		var callers sync.WaitGroup
		for i := range 20 {
			callers.Go(func() {
				err := n.engine.Do(t.Context(), func(tx *engine.Tx) error {
					must(tx.Submit(engine.Submission{Project: "p", Jobs: engine.Specs(spec("h", i))}))
					return []error{nil, errRefused}[i%2]
				})
				want(t, "refused", err != nil, i%2 == 1)
			})
		}
		callers.Wait()
		time.Sleep(time.Second)
		want(t, "jobs", len(n.jobs(job.Filter{States: []job.State{job.Succeeded}})), 10)
		want(t, "starts", len(w.started()), 10)
	})
}

func TestAnyPastRunAtMeansNow(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		ancient := spec("h", 1)
		ancient.RunAt = must(time.Parse(time.RFC3339, "0000-01-01T00:00:00+01:00"))
		w.hook("parent", func(_ context.Context, a job.Attempt) error { return a.Spawn(ancient) })
		n := w.open(engine.AllWork)
		want(t, "submitted", n.wait(n.submit(ancient)).State, job.Succeeded)
		want(t, "spawned", n.finish(n.batch(spec("parent", 0))).Succeeded, 2)
	})
}
