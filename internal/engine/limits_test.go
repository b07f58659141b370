package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/retry"
)

var errRefused = errors.New("refused")

// simulate runs a test in simulated time, on each database, in a world with one instant hook "h".
func simulate(t *testing.T, limits gate.Limits, test func(t *testing.T, w *world)) {
	storetest.Both(t, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, limits)
			w.hook("h", nil)
			test(t, w)
		})
	})
}

// failFirst fails the first attempt of the jobs that it gives an error for.
func failFirst(failure func(input string) error) action {
	return func(_ context.Context, a job.Attempt) error {
		if event := a.Event(); event.Attempt == 1 {
			return failure(string(event.Input))
		}
		return nil
	}
}

func TestGoingIdleForgetsNothing(t *testing.T) {
	simulate(t, gate.Limits{MinDelay: time.Second}, func(_ *testing.T, w *world) {
		n := w.open(engine.AllWork)
		for i := range 3 {
			n.wait(n.submit(spec("h", i)))
		}
		time.Sleep(time.Minute)
		n.wait(n.submit(spec("h", 3)))
		w.wantStarts("0@0", "1@1", "2@2", "3@62")
	})
}

func TestNoBurstAtAWindowsEdge(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1, Rates: []gate.Rate{{Count: 5, Per: time.Minute}}}, func(_ *testing.T, w *world) {
		n := w.open(engine.AllWork)
		time.Sleep(59999 * time.Millisecond)
		n.finish(n.batch(specs("h", 0, 6)...))
		w.wantStarts("0@60", "1@60", "2@60", "3@60", "4@60", "5@120", "6@120")
	})
}

func TestRetriesDueTogetherAreSpaced(t *testing.T) {
	simulate(t, gate.Limits{MinDelay: time.Second}, func(_ *testing.T, w *world) {
		w.hook("h", failFirst(func(string) error {
			time.Sleep(time.Until(w.began.Add(10 * time.Second)))
			return retry.Transient(errRefused)
		}))
		n := w.open(engine.AllWork)
		n.finish(n.batch(specs("h", 0, 2)...))
		w.wantStarts("0@0", "1@1", "2@2", "0@11", "1@12", "2@13")
	})
}

func TestARefusalPausesTheWholeQueueAndThePauseOnlyGrows(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 2}, func(t *testing.T, w *world) {
		w.hook("h", failFirst(func(input string) error {
			switch input {
			case "0":
				time.Sleep(time.Second)
				return retry.Throttled(errRefused, 300*time.Second)
			case "1":
				time.Sleep(2 * time.Second)
				return retry.Throttled(errRefused, time.Second)
			}
			return nil
		}))
		n := w.open(engine.AllWork)
		batch := n.finish(n.batch(specs("h", 0, 5)...))
		must.Equal(t, "usage", batch.Usage, job.Usage{Attempts: 8, Throttled: 2})
		starts := w.started()
		must.Equal(t, "first start after the pause", starts[2].at.Round(time.Second), 301*time.Second)
		if starts[3].at == starts[2].at {
			t.Error("the queue resumed with a burst")
		}
	})
}

func TestLimitsOutliveTheProcess(t *testing.T) {
	simulate(t, gate.Limits{Rates: []gate.Rate{{Count: 2, Per: 10 * time.Minute}}}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		n.finish(n.batch(specs("h", 0, 1)...))
		n.stop()
		n = w.open(engine.AllWork)
		n.wait(n.submit(spec("h", 2)))
		must.Equal(t, "third start", w.started()[2].at.Round(time.Second), 10*time.Minute)
	})
}

func TestABudgetIsReservedThenCorrected(t *testing.T) {
	simulate(t, gate.Limits{Budgets: []gate.Rate{{Count: 100, Per: time.Minute}}}, func(t *testing.T, w *world) {
		w.hook("h", func(_ context.Context, a job.Attempt) error {
			time.Sleep(time.Second)
			if string(a.Event().Input) == "0" {
				a.Spent(10)
			}
			return nil
		})
		n := w.open(engine.AllWork)
		costs := []int64{60, 60, 60, 1}
		batch := n.finish(n.batch(specs("h", 0, 3, func(i int, s *job.Spec) { s.Cost = costs[i] })...))
		// The cheap last job would fit at once, but does not overtake.
		w.wantStarts("0@0", "1@1", "2@61", "3@61")
		must.Equal(t, "cost", batch.Usage.Cost, 131)

		_, err := n.engine.Submit(t.Context(), "p", job.Spec{Hook: "h", Cost: 101}, "")
		must.Equal(t, "a cost that can never fit", problem.KindOf(err), problem.Invalid)
	})
}

func TestAJobThatNoLongerFitsFailsAndHoldsNothingUp(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		id := w.open(engine.NoWork).batch(specs("h", 0, 1, func(i int, s *job.Spec) { s.Cost = int64(50 - 45*i) })...)
		w.limits.Budgets = []gate.Rate{{Count: 10, Per: time.Minute}}
		must.Equal(t, "tally", w.open(engine.AllWork).finish(id).Tally, job.Tally{Total: 2, Succeeded: 1, Failed: 1})
		w.wantStarts("1@0")
	})
}

func TestABlockedKeyHoldsBackNoOther(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1, PerKey: gate.KeyLimits{MinDelay: time.Minute}}, func(_ *testing.T, w *world) {
		n := w.open(engine.AllWork)
		n.batch(specs("h", 0, 3000, func(i int, s *job.Spec) { s.Key = []string{"A", "B"}[i/3000] })...)
		time.Sleep(150 * time.Second)
		w.wantStarts("0@0", "3000@0", "1@60", "2@120")
	})
}

func TestKeyConcurrencyKeepsOrder(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 10, PerKey: gate.KeyLimits{Concurrency: 1}}, func(_ *testing.T, w *world) {
		w.hook("h", takes(time.Second))
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 0, 3, func(_ int, s *job.Spec) { s.Key = "A" })...)
		time.Sleep(500 * time.Millisecond)
		n.cancel(job.Filter{IDs: []job.ID{n.jobs(job.Filter{})[2].ID}})
		n.submit(job.Spec{Hook: "h", Key: "A", Priority: 1})
		n.finish(id)
		w.wantStarts("0@0", "h@1", "2@2", "3@3")
	})
}

func TestRankThenTurnsThenAge(t *testing.T) {
	simulate(t, gate.Limits{MinDelay: time.Second}, func(_ *testing.T, w *world) {
		idle := w.open(engine.NoWork)
		backfill := idle.batchOf(job.TriggerBackfill, specs("h", 90, 91)...).Batch.ID
		idle.batch(specs("h", 10, 12)...)
		idle.batch(specs("h", 20, 21)...)
		idle.batch(specs("h", 30, 31, func(i int, s *job.Spec) { s.Priority = []int{-job.MaxPriority, 5}[i-30] })...)
		w.open(engine.AllWork).finish(backfill)
		w.wantStarts("31@0", "10@1", "20@2", "11@3", "21@4", "12@5", "30@6", "90@7", "91@8")
	})
}

func TestRunAtHoldsBackOnlyItsJob(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(_ *testing.T, w *world) {
		n := w.open(engine.AllWork)
		n.finish(n.batch(specs("h", 0, 2, func(i int, s *job.Spec) {
			s.RunAt = n.engine.Store().Now().Add(time.Duration(2-i) * time.Minute)
		})...))
		w.wantStarts("2@0", "1@60", "0@120")
	})
}

func TestAChainRunsInOrderThroughRetriesAndCancels(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 10}, func(t *testing.T, w *world) {
		w.hook("h", func(_ context.Context, a job.Attempt) error {
			time.Sleep(time.Second)
			if event := a.Event(); string(event.Input) == "0" && event.Attempt == 1 {
				return retry.Transient(errRefused)
			}
			return nil
		})
		chained := func(_ int, s *job.Spec) { s.Chain = "main" }
		n := w.open(engine.AllWork)
		first := n.batch(specs("h", 0, 2, chained)...)
		second := n.batchOf(job.TriggerPush, specs("h", 3, 3, chained)...)
		n.cancel(job.Filter{IDs: []job.ID{n.jobs(job.Filter{Batch: first})[1].ID}})
		n.finish(second.Batch.ID)
		w.wantStarts("0@0", "0@2", "2@3", "3@4")
		must.Equal(t, "holders", fmt.Sprint(second.Holders), fmt.Sprint([]job.BatchID{first}))
	})
}

func TestLiveChangesHoldAtOnceAndYieldToTheFile(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1, MinDelay: time.Second}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 0, 4)...)
		change := service.QueueChange{Queue: "q", Settings: map[gate.Setting]string{"min_delay": "10s", "concurrency": "2"}}
		time.Sleep(1500 * time.Millisecond)
		must.Get(n.SetQueue(t.Context(), change))
		time.Sleep(10 * time.Second)
		must.Get(n.PauseQueue(t.Context(), change))
		time.Sleep(20 * time.Second)
		w.limits.MinDelay = 2 * time.Second
		w.declare(n)
		queue := must.Get(n.ResumeQueue(t.Context(), change))
		n.finish(id)
		w.wantStarts("0@0", "1@1", "2@11", "3@31.5", "4@33.5")
		overridden := slices.DeleteFunc(queue.Settings, func(s service.QueueSetting) bool { return s.Override == nil })
		must.Equal(t, "overrides left", fmt.Sprint(len(overridden), overridden[0].Name, overridden[0].Value), "1concurrency2")
		must.Equal(t, "audit entries", len(must.Get(n.Audit(t.Context(), service.AuditFilter{}, service.Page{})).Items), 3)
	})
}

func TestTwoCommandsShareALimitAndTakeTurns(t *testing.T) {
	simulate(t, gate.Limits{MinDelay: time.Second}, func(_ *testing.T, w *world) {
		abandoned := w.open(engine.NoWork)
		abandoned.batch(specs("h", 90, 99)...)
		a, b := w.open(engine.OwnWork), w.open(engine.OwnWork)
		first := a.batch(specs("h", 10, 13)...)
		time.Sleep(500 * time.Millisecond)
		b.finish(b.batch(specs("h", 20, 21)...))
		a.finish(first)
		w.wantStarts("10@0", "11@1", "20@2", "12@3", "21@4", "13@5")
	})
}

func TestServersShareTheSlots(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 4}, func(t *testing.T, w *world) {
		w.hook("h", takes(time.Second))
		a := w.open(engine.AllWork)
		elsewhere := 0
		w.hook("h", func(ctx context.Context, attempt job.Attempt) error {
			w.mu.Lock()
			elsewhere++
			w.mu.Unlock()
			return takes(time.Second)(ctx, attempt)
		})
		w.open(engine.AllWork)
		a.finish(a.batch(specs("h", 1, 20)...))
		must.Equal(t, "most at once", w.widest, 4)
		if elsewhere < 8 || elsewhere > 12 {
			t.Errorf("the second server ran %d of 20 jobs", elsewhere)
		}
	})
}
