package sheet_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/embedded"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/retry"
)

type action func(ctx context.Context) error

func (run action) Run(ctx context.Context, a job.Attempt) (json.RawMessage, error) {
	a.Started()
	return nil, run(ctx)
}

func takes(d time.Duration) action {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// serve runs the hook "h" on the queue "q", with so many jobs queued.
func serve(t *testing.T, limits gate.Limits, run action, schedule *calendar.Spec, jobs int) *embedded.Service {
	e := must.Get(embedded.Open(t.Context(), embedded.Config{Database: storetest.Database(t), Project: "p"}))
	t.Cleanup(func() { _ = e.Close(t.Context()) })
	hook := embedded.Hook{Schedule: schedule}
	hook.Action, hook.Queue, hook.Retry = run, "q", retry.Default()
	hook.Retry.Patience, hook.Retry.Jitter = time.Hour, 0
	must.Do(errors.Join(e.DeclareQueue(t.Context(), "q", limits), e.DeclareHook(t.Context(), "h", hook)))
	specs := engine.Specs(slices.Repeat([]job.Spec{{Hook: "h"}}, jobs)...)
	must.Get(e.Service().Engine.SubmitBatch(t.Context(), engine.Submission{Project: "p", Trigger: job.TriggerSubmit, Jobs: specs}))
	return e.Service()
}

func sheetAfter(t *testing.T, s *embedded.Service, wait time.Duration, advice ...service.AdviceCode) service.ProjectSheet {
	t.Helper()
	time.Sleep(wait)
	sheet := must.Get(s.Sheet(t.Context(), service.SheetRequest{})).Projects[0]
	if !slices.EqualFunc(sheet.Advice, advice, func(a service.Advice, code service.AdviceCode) bool { return a.Code == code }) {
		t.Fatalf("advice = %+v, want %v", sheet.Advice, advice)
	}
	return sheet
}

func TestFollowingTheAdviceEndsTheRefusals(t *testing.T) {
	var mu sync.Mutex
	var next time.Time
	onceIn6s := func(context.Context) error {
		mu.Lock()
		defer mu.Unlock()
		// Each new id pushes the store's clock a nanosecond ahead of simulated time.
		if wait := time.Until(next); wait > time.Millisecond {
			return &retry.Error{Verdict: retry.VerdictThrottled, Kind: "http 429", After: wait, Err: errors.New("slow down")}
		}
		next = time.Now().Add(6 * time.Second)
		return nil
	}
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, gate.Limits{Concurrency: 1}, onceIn6s, nil, 80)
		sheetAfter(t, s, 20*time.Second)
		sheetAfter(t, s, time.Minute, service.AdviceTurnOnAdaptive)
		advice := sheetAfter(t, s, 4*time.Minute, service.AdviceSlowDown).Advice[0]
		if got := advice.Settings[gate.SettingMinDelay]; got != "6.3s" {
			t.Errorf("min_delay = %s, want 6.3s: %s", got, advice.Text)
		}

		must.Get(s.SetQueue(t.Context(), service.QueueChange{Queue: advice.Queue, Settings: advice.Settings}))
		sheet := sheetAfter(t, s, time.Minute)
		if c := sheet.History[0]; c.Before.RefusalRate < 0.4 || c.After.Refusals > 0 || c.After.Succeeded < 9 {
			t.Errorf("the change = %+v", c)
		}
		if h := sheet.Hooks[0]; len(h.Errors) != 1 || h.Errors[0].Count != h.Figures.Refusals {
			t.Errorf("errors = %+v, with %d refusals", h.Errors, h.Figures.Refusals)
		}
	})
}

func TestAQueueWithEverySlotBusyIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, gate.Limits{Concurrency: 2}, takes(50*time.Second), nil, 100)
		sheetAfter(t, s, 9*time.Minute)
		sheetAfter(t, s, 2*time.Minute, service.AdviceRaiseConcurrency)
	})
}

func TestARunThatOutlastsItsIntervalIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, gate.Limits{}, takes(7*time.Second), &calendar.Spec{Every: "5 seconds"}, 0)
		sheetAfter(t, s, 25*time.Second)
		sheet := sheetAfter(t, s, 10*time.Second, service.AdviceScheduleOverruns)
		if sheet.Hooks[0].Schedule.NextAt.IsZero() {
			t.Errorf("the schedule has no next date: %+v", sheet.Hooks[0].Schedule)
		}
	})
}
