package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/retry"
)

func TestCancelStopsRemovesAndCleansUpOnce(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w *world) {
		w.hook("h", func(ctx context.Context, a job.Attempt) error {
			if string(a.Event().Input) == "0" {
				return nil
			}
			_ = a.Checkpoint(json.RawMessage(`"half"`))
			<-ctx.Done()
			time.Sleep(2 * time.Second)
			return retry.Transient(errRefused)
		}, func(h *engine.Hook) { h.OnCancel = "undo" })
		w.hook("undo", takes(5*time.Second), func(h *engine.Hook) { h.Queue, h.InheritQueue = "p/free", true })
		n, elsewhere := w.open(engine.AllWork), w.open(engine.NoWork)
		id := n.batch(specs("h", 0, 3)...)
		time.Sleep(time.Second)
		whole := job.Filter{Batch: id}
		dry := must.Get(n.Cancel(t.Context(), service.Selection{Filter: whole, DryRun: true}))
		must.Equal(t, "answer", elsewhere.cancel(whole), job.Cancellation{Removed: 2, Stopping: 1, Finished: 1})
		must.Equal(t, "dry run", dry, job.Cancellation{Removed: 2, Stopping: 1, Finished: 1})

		time.Sleep(4 * time.Second)
		must.Equal(t, "a second cancel spares the clean-up", n.cancel(whole), job.Cancellation{Finished: 4})
		partial := n.jobs(job.Filter{Partial: true})
		must.Equal(t, "partial jobs", fmt.Sprint(len(partial), partial[0].FollowUp.State), "1running")
		must.Equal(t, "a retry waits for the clean-up", n.retry(job.Filter{IDs: []job.ID{partial[0].ID}}).CleaningUp, 1)

		batch := n.finish(id)
		must.Equal(t, "tally", batch.Tally, job.Tally{Total: 4, Succeeded: 1, Cancelled: 3})
		must.Equal(t, "follow-ups", batch.FollowUps, job.Tally{Total: 1, Succeeded: 1})
		starts := w.started()
		cause := starts[len(starts)-1].Cause.Job
		must.Equal(t, "starts", len(starts), 3)
		must.Equal(t, "cause", fmt.Sprint(string(cause.Input), string(cause.Checkpoint), cause.State), `1"half"cancelled`)
		must.Equal(t, "clean-up's queue", n.job(partial[0].FollowUp.ID).Queue, "p/q")
	})
}

func TestAJobThatSucceedsFirstStaysSucceeded(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", func(ctx context.Context, _ job.Attempt) error { <-ctx.Done(); return nil })
		n := w.open(engine.AllWork)
		id := n.submit(spec("h", 1))
		time.Sleep(time.Second)
		n.cancel(job.Filter{IDs: []job.ID{id}})
		must.Equal(t, "state", n.wait(id).State, job.Succeeded)
	})
}

func TestALargeCancelLetsNothingStartAndSparesLaterJobs(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w *world) {
		w.hook("h", takes(time.Second))
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 1, 6500)...)
		time.Sleep(500 * time.Millisecond)
		must.Equal(t, "answer", n.cancel(job.Filter{Hook: "h"}), job.Cancellation{Removed: 6499, Stopping: 1})
		n.wait(n.submit(spec("h", 0)))
		must.Equal(t, "cancelled", n.finish(id).Cancelled, 6500)
		w.wantStarts("1@0", "0@0.5")
	})
}

func TestALargeCancelSparesABatchThatWasStillBeingSubmitted(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", takes(time.Second))
		n := w.open(engine.NoWork)
		slow := must.Get(n.engine.SubmitBatch(t.Context(), engine.Submission{Project: "p", Jobs: func(yield func(job.Spec, error) bool) {
			engine.Specs(specs("h", 1, 2001)...)(yield)
			time.Sleep(time.Second)
			n.batch(specs("h", 1, 6500)...)
			must.Do(n.engine.Do(t.Context(), func(tx *engine.Tx) error {
				tx.Cancel(job.Filter{Hook: "h"})
				return nil
			}))
		}}))
		must.Do(n.engine.AwaitCancels(t.Context()))
		must.Equal(t, "queued", must.Get(n.Batch(t.Context(), slow.Batch.ID)).Queued, 2001)
	})
}

func TestALargeCancelSparesAJobThatIsRetriedAfterIt(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		n := w.open(engine.NoWork)
		id := n.submit(spec("h", 0))
		n.cancel(job.Filter{IDs: []job.ID{id}})
		n.batch(specs("h", 1, 8500)...)
		must.Do(n.engine.Do(t.Context(), func(tx *engine.Tx) error {
			tx.Cancel(job.Filter{Hook: "h"})
			return nil
		}))
		must.Equal(t, "retried", n.retry(job.Filter{IDs: []job.ID{id}}).Retried, 1)
		must.Do(n.engine.AwaitCancels(t.Context()))
		must.Equal(t, "state", n.job(id).State, job.Queued)
	})
}

func TestCancelNeedsASelectorThatExists(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		n := w.open(engine.NoWork)
		id := n.submit(spec("h", 1))
		for kind, filter := range map[problem.Kind]job.Filter{problem.Invalid: {}, problem.NotFound: {IDs: []job.ID{id, 7}}} {
			_, err := n.Cancel(t.Context(), service.Selection{Filter: filter})
			must.Equal(t, "refusal", problem.KindOf(err), kind)
		}
		must.Equal(t, "state", n.job(id).State, job.Queued)
	})
}

func TestEveryWaiterReturns(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 500}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		must.Get(n.PauseQueue(t.Context(), service.QueueChange{Queue: "q"}))
		ids, states := make([]job.ID, 10_000), make([]job.State, 10_000)
		var waiters sync.WaitGroup
		for i := range ids {
			waiters.Go(func() { ids[i] = n.submit(spec("h", i)) })
		}
		waiters.Wait()
		// The race detector allows fewer goroutines than there are jobs.
		for first := range 2000 {
			waiters.Go(func() {
				for i := first; i < len(ids); i += 2000 {
					states[i] = n.wait(ids[i]).State
				}
			})
		}
		n.cancel(job.Filter{IDs: ids[:1]})
		must.Get(n.ResumeQueue(t.Context(), service.QueueChange{Queue: "q"}))
		waiters.Wait()
		counts := map[job.State]int{}
		for _, state := range states {
			counts[state]++
		}
		must.Equal(t, "endings", fmt.Sprint(counts), "map[cancelled:1 succeeded:9999]")
	})
}

func TestRetryKeepsTheIdAndReopensTheBatch(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w *world) {
		w.hook("h", failFirst(func(input string) error {
			if input == "0" {
				return errRefused
			}
			return nil
		}), func(h *engine.Hook) { h.Then = "next" })
		w.hook("next", nil)
		idle := w.open(engine.NoWork)
		id := idle.batch(specs("h", 0, 2)...)
		idle.cancel(job.Filter{IDs: []job.ID{idle.jobs(job.Filter{})[0].ID}})
		n := w.open(engine.OwnWork)
		must.Get(n.Resume(t.Context(), id))
		must.Equal(t, "first ending", n.finish(id).Tally, job.Tally{Total: 3, Succeeded: 1, Failed: 1, Cancelled: 1})
		must.Equal(t, "failed ones alone", n.retry(job.Filter{Batch: id}).Retried, 1)
		must.Equal(t, "second ending", n.finish(id).State, job.Cancelled)
		must.Equal(t, "cancelled ones when asked", n.retry(job.Filter{Batch: id, States: []job.State{job.Cancelled}}).Retried, 1)
		must.Equal(t, "third ending", n.finish(id).State, job.Succeeded)
		w.wantStarts("0@0", "1@0", "0@0", "2@0", "next@0")
	})
}

func TestCancellingWhatIsBeingCancelledStopsNothingElse(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", func(context.Context, job.Attempt) error { time.Sleep(time.Minute); return nil })
		n := w.open(engine.AllWork)
		first, second := n.submit(spec("h", 1)), n.submit(spec("h", 2))
		time.Sleep(time.Second)
		n.cancel(job.Filter{IDs: []job.ID{first}})
		must.Equal(t, "answer", n.cancel(job.Filter{States: []job.State{job.Cancelling}}), job.Cancellation{Stopping: 1})
		must.Equal(t, "the other job", n.job(second).State, job.Running)
		n.wait(second)
	})
}

func TestALargeRetryKeepsAChainInOrder(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("h", takes(time.Minute))
		idle := w.open(engine.NoWork)
		id := idle.batch(specs("h", 0, 2100, func(_ int, s *job.Spec) { s.Chain = "main" })...)
		idle.cancel(job.Filter{Batch: id})
		must.Equal(t, "retried", idle.retry(job.Filter{States: []job.State{job.Cancelled}}).Retried, 2101)
		w.open(engine.AllWork)
		time.Sleep(90 * time.Second)
		w.wantStarts("0@0", "1@60")
	})
}

func TestTheSpawnsOfAJobThatOutranItsCancelAreCancelled(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		w.hook("parent", func(ctx context.Context, a job.Attempt) error {
			<-ctx.Done()
			return a.Spawn(spec("h", 1))
		}, func(h *engine.Hook) { h.Then = "next" })
		w.hook("next", nil)
		n := w.open(engine.AllWork)
		id := n.batch(spec("parent", 0))
		time.Sleep(time.Second)
		n.cancel(job.Filter{Batch: id})
		must.Equal(t, "tally", n.finish(id).Tally, job.Tally{Total: 2, Succeeded: 1, Cancelled: 1})
		time.Sleep(time.Second)
		n.retry(job.Filter{Batch: id, States: []job.State{job.Cancelled}})
		n.finish(id)
		w.wantStarts("0@0", "1@2", "next@2")
	})
}
