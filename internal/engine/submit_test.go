package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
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
			callers.Go(func() { ids[i] = must.Get(n.engine.Submit(t.Context(), "p", spec("h", 1), "key")).ID })
		}
		callers.Wait()
		stored := n.jobs(job.Filter{})
		must.Equal(t, "jobs", len(stored), 1)
		for _, id := range ids {
			must.Equal(t, "id", id, stored[0].ID)
		}
		_, err := n.engine.Submit(t.Context(), "p", spec("h", 2), "key")
		must.Equal(t, "another input", problem.KindOf(err), problem.Conflict)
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
		must.Equal(t, "receipt", fmt.Sprint(receipt.Batch.Total, receipt.Batch.Skipped, receipt.Holders), fmt.Sprint(1, 3, []job.BatchID{left}))
		n.finish(receipt.Batch.ID)
		must.Equal(t, "again", n.finish(n.batch(specs("h", 0, 2, once)...)).Skipped, 2)
		n.finish(must.Get(n.engine.SubmitBatch(t.Context(), engine.Submission{Project: "p", Force: true, Jobs: engine.Specs(specs("h", 0, 0, once)...)})).Batch.ID)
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
			must.Equal(t, "jobs seen while it fills", len(n.jobs(job.Filter{})), 0)
			yield(job.Spec{}, errRefused)
		}})
		must.Equal(t, "error", errors.Is(err, errRefused), true)
		must.Equal(t, "rival", n.finish(<-rival).Tally, job.Tally{Total: 1, Succeeded: 1})
		must.Equal(t, "starts", len(w.started()), 1)
		must.Equal(t, "unsealed", len(must.Get(n.engine.Store().Get(t.Context(), (*store.View).Unsealed))), 0)
	})
}

// A request whose body is cut short has its context cancelled too.
func TestTheErrorOfABatchsJobsOutranksWhatItCaused(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		large := job.Spec{Hook: "h", Input: []byte(strconv.Quote(strings.Repeat("x", job.MaxInputBytes-2)))}
		_, err := w.open(engine.NoWork).engine.SubmitBatch(ctx, engine.Submission{Project: "p", Jobs: func(yield func(job.Spec, error) bool) {
			for range 6 { // more than a chunk
				yield(large, nil)
			}
			yield(job.Spec{}, errRefused)
		}})
		must.Equal(t, "error", err, errRefused)
	})
}

func TestAFailedOperationIsUndoneAlone(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		var callers sync.WaitGroup
		for i := range 20 {
			callers.Go(func() {
				err := n.engine.Do(t.Context(), func(tx *engine.Tx) error {
					must.Get(tx.Submit(engine.Submission{Project: "p", Jobs: engine.Specs(spec("h", i))}))
					return []error{nil, errRefused}[i%2]
				})
				must.Equal(t, "refused", err != nil, i%2 == 1)
			})
		}
		callers.Wait()
		time.Sleep(time.Second)
		must.Equal(t, "jobs", len(n.jobs(job.Filter{States: []job.State{job.Succeeded}})), 10)
		must.Equal(t, "starts", len(w.started()), 10)
	})
}

func TestAnyPastRunAtMeansNow(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		ancient := spec("h", 1)
		ancient.RunAt = must.Get(time.Parse(time.RFC3339, "0000-01-01T00:00:00+01:00"))
		w.hook("parent", func(_ context.Context, a job.Attempt) error { return a.Spawn(ancient) })
		n := w.open(engine.AllWork)
		must.Equal(t, "submitted", n.wait(n.submit(ancient)).State, job.Succeeded)
		must.Equal(t, "spawned", n.finish(n.batch(spec("parent", 0))).Succeeded, 2)
	})
}
