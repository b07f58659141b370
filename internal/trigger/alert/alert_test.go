package alert_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/alert"
	tt "github.com/ecluse/ecluse/internal/trigger/triggertest"
	"github.com/ecluse/ecluse/retry"
)

const opened, cleared = "hook work open", "hook work cleared"

// obey succeeds on the input "+", and fails for good on "-" and for now on "?".
func obey(_ context.Context, event job.Event) error {
	switch string(event.Input) {
	case `"-"`:
		return errors.New("bad request")
	case `"?"`:
		return retry.Transient(errors.New("unavailable"))
	}
	return nil
}

func fails(context.Context, job.Event) error { return errors.New("no") }

func specs(script string) (all []job.Spec) {
	for _, step := range script {
		all = append(all, job.Spec{Hook: "work", Input: []byte(strconv.Quote(string(step)))})
	}
	return all
}

// play runs one job for each character, in order, through the nodes in turn.
func play(t *testing.T, script string, nodes ...*tt.Node) {
	for i, spec := range specs(script) {
		n := nodes[i%len(nodes)]
		tt.Must(n.Wait(t.Context(), tt.Must(n.Engine.Submit(t.Context(), tt.Project, spec, "")).ID))
	}
	time.Sleep(2 * time.Second)
}

func batch(t *testing.T, n *tt.Node, trigger job.Trigger, script string) job.BatchID {
	submission := engine.Submission{Project: tt.Project, Trigger: trigger, Jobs: engine.Specs(specs(script)...)}
	return tt.Must(n.Engine.SubmitBatch(t.Context(), submission)).Batch.ID
}

func alerts(t *testing.T, n *tt.Node, state string) (found []string) {
	for _, a := range tt.Must(n.Alerts(t.Context(), service.AlertFilter{State: state}, service.Page{})).Items {
		found = append(found, a.Kind+" "+a.Subject+": "+a.Message)
	}
	return found
}

func TestOneNoticeOnOpeningAndOneOnRecovery(t *testing.T) {
	for _, c := range []struct {
		name, script string
		after        int
		want         []string
	}{
		{"five failures, a success, one more, a success", "-----+-+", 0, []string{opened, cleared}},
		{"a success breaks the row", "--+--+", 0, nil},
		{"alert_after", "-", 1, []string{opened}},
		{"a higher alert_after", "----+", 5, nil},
		{"retries used up", "??", 0, []string{opened}},
		{"a second outage", "---+---+", 0, []string{opened, cleared, opened, cleared}},
	} {
		for nodes := 1; nodes <= 2; nodes++ {
			t.Run(fmt.Sprintf("%s on %d", c.name, nodes), func(t *testing.T) {
				tt.Simulate(t, func(t *testing.T, w *tt.World) {
					w.Hook("work", obey, func(h *store.Hook) { h.AlertAfter = c.after })
					w.Listen(nil)
					play(t, c.script, []*tt.Node{w.Open(engine.OwnWork), w.Open(engine.OwnWork)}[:nodes]...)
					tt.Want(t, "notices", w.Notices(), c.want...)
				})
			})
		}
	}
}

func TestAnAlertSaysWhyAndOutlivesARestart(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Hook("work", obey)
		w.Listen(nil)
		for _, script := range []string{"--", "--", "+?"} {
			n := w.Open(engine.AllWork)
			play(t, script, n)
			n.Stop()
		}
		n := w.Open(engine.NoWork)
		tt.Want(t, "notices", w.Notices(), opened, cleared, opened)
		tt.Want(t, "open", alerts(t, n, "open"), "hook work: a job used up its 3 attempts: unavailable")
		tt.Want(t, "cleared", alerts(t, n, "cleared"), "hook work: 3 jobs failed in a row: bad request")
		var kinds []string
		for _, k := range tt.Must(n.ErrorKinds(t.Context(), "")) {
			kinds = append(kinds, fmt.Sprintf("%s %s %s %d %s", k.Hook, k.Queue, k.Kind, k.Count, k.LastMessage))
		}
		tt.Want(t, "kinds", kinds, "work p/q transient 3 unavailable", "work p/q error 4 bad request")
	})
}

func TestAFlappingHookStopsSendingNotices(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Hook("work", obey)
		w.Listen(nil)
		n := w.Open(engine.AllWork)
		play(t, strings.Repeat("---+", 20), n)
		tt.Want(t, "notices", w.Notices(), opened, cleared, opened, cleared, opened)
		time.Sleep(5 * time.Minute)
		play(t, "+", n)
		tt.Want(t, "notices once calm", w.Notices()[5:], cleared)
	})
}

func TestTestRunsOpenNothing(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Hook("work", obey, func(h *store.Hook) { h.OnFailure = "tidy" })
		w.Hook("tidy", fails)
		n := w.Open(engine.AllWork)
		batch(t, n, job.TriggerRun, "----?")
		time.Sleep(10 * time.Second)
		if got := len(w.Starts("tidy")); got != 5 {
			t.Errorf("%d follow-ups, want 5", got)
		}
		tt.Want(t, "alerts", alerts(t, n, ""))
	})
}

func TestAlertHooksRaiseNoAlertHook(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Hook("work", obey)
		w.Hook("notice", fails, func(h *store.Hook) { h.OnAlert, h.AlertAfter, h.OnFailure = true, 1, "tidy" })
		w.Hook("tidy", fails, func(h *store.Hook) { h.AlertAfter = 1 })
		n := w.Open(engine.AllWork)
		play(t, "---", n)
		tt.Want(t, "notices", w.Notices(), opened)
		tt.Want(t, "open", alerts(t, n, "open"),
			"hook tidy: a job failed: no", "hook notice: a job failed: no", "hook work: 3 jobs failed in a row: bad request")
	})
}

func TestARecoveryNeverOvertakesItsAlert(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		var tries atomic.Int32
		w.Hook("work", obey)
		w.Listen(func(context.Context, job.Event) error {
			if tries.Add(1) == 1 {
				return retry.Transient(errors.New("later"))
			}
			return nil
		})
		play(t, "---+", w.Open(engine.AllWork))
		tt.Want(t, "attempts", w.Notices(), opened, opened, cleared)
	})
}

func TestAHeldQueueStillCarriesItsAlert(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		var paid atomic.Bool
		w.Queues["q"] = engine.Queue{Limits: gate.Limits{Concurrency: 3, MinDelay: 200 * time.Millisecond}}
		w.Hook("work", func(context.Context, job.Event) error {
			if paid.Load() {
				return nil
			}
			return retry.Blocked(errors.New("insufficient_quota"))
		})
		w.Listen(nil)
		n := w.Open(engine.AllWork)
		// This notice is still waiting for its turn when the queue begins to hold.
		id := batch(t, n, job.TriggerBackfill, strings.Repeat("+", 50))
		raise(t, n, alert.Subject{Project: tt.Project, Kind: alert.Repo, Name: "app"})
		time.Sleep(time.Second)
		tt.Want(t, "notices at once", slices.Sorted(slices.Values(w.Notices())), "queue q open", "repo app open")

		w.Repos = []string{"app"}
		n.Reload()
		time.Sleep(4 * time.Minute)
		paid.Store(true)
		time.Sleep(5 * time.Minute)
		tt.Want(t, "later notices", w.Notices()[2:], "queue q cleared")
		if done := tt.Must(n.Batch(t.Context(), id)); done.Succeeded != 50 {
			t.Errorf("the backfill ended as %+v", done.Tally)
		}
	})
}

func TestABlockedAlertHookDoesNotFeedItself(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Listen(func(context.Context, job.Event) error { return retry.Blocked(errors.New("no credit")) })
		n := w.Open(engine.AllWork)
		raise(t, n, alert.Subject{Project: tt.Project, Kind: alert.Repo, Name: "app"})
		time.Sleep(4 * time.Minute)
		if jobs := tt.Must(n.Jobs(t.Context(), job.Filter{}, service.Page{})).Items; len(jobs) != 1 {
			t.Errorf("%d notices were queued, want 1", len(jobs))
		}
		tt.Want(t, "notices", slices.Compact(w.Notices()), "repo app open")
	})
}

func raise(t *testing.T, n *tt.Node, about alert.Subject) {
	tt.Must(0, n.Engine.Do(t.Context(), func(tx *engine.Tx) error {
		alert.Open(tx, about, "unreachable", job.Phrase{})
		alert.Open(tx, about, "still unreachable", job.Phrase{})
		return nil
	}))
}

func TestWhatLeavesTheFileLeavesNoAlertOpen(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Queues["paid"], w.Repos = engine.Queue{}, []string{"app"}
		w.Hook("work", obey)
		w.Hook("spend", func(context.Context, job.Event) error { return retry.Blocked(errors.New("no credit")) },
			func(h *store.Hook) { h.Queue = "p/paid" })
		n := w.Open(engine.AllWork)
		tt.Must(n.Engine.Submit(t.Context(), tt.Project, job.Spec{Hook: "spend"}, ""))
		raise(t, n, alert.Subject{Project: tt.Project, Kind: alert.Repo, Name: "app"})
		play(t, "---", n)
		if n.Reload(); len(alerts(t, n, "open")) != 3 {
			t.Fatalf("open: %q", alerts(t, n, "open"))
		}

		clear(w.Hooks)
		delete(w.Queues, "paid")
		w.Repos = nil
		n.Reload()
		tt.Want(t, "open", alerts(t, n, "open"))
		tt.Want(t, "kinds", tt.Must(n.ErrorKinds(t.Context(), "")))

		w.Hook("work", obey)
		n.Reload()
		play(t, "---", n)
		tt.Want(t, "open once it is back", alerts(t, n, "open"), "hook work: 3 jobs failed in a row: bad request")
	})
}

func TestErrorKindsAndPastAlertsAreBounded(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Hook("work", func(_ context.Context, event job.Event) error {
			return &retry.Error{Verdict: retry.VerdictPermanent, Kind: event.Job.String(), Err: errors.New("no")}
		})
		n := w.Open(engine.AllWork)
		batch(t, n, job.TriggerSubmit, strings.Repeat("-", 80))
		time.Sleep(time.Second)
		if kinds := tt.Must(n.ErrorKinds(t.Context(), tt.Project)); len(kinds) != 50 {
			t.Errorf("%d kinds are kept, want 50", len(kinds))
		}
		tt.Must(0, n.Engine.Do(t.Context(), func(tx *engine.Tx) error {
			for range 1010 {
				about := alert.Subject{Project: tt.Project, Kind: alert.Repo, Name: "app"}
				alert.Open(tx, about, "unreachable", job.Phrase{})
				alert.Clear(tx, about)
			}
			if past := tx.Alerts(tt.Project, job.AlertCleared, time.Time{}, 2000); len(past) != 1000 {
				t.Errorf("%d past alerts are kept, want 1000", len(past))
			}
			return nil
		}))
		tt.Want(t, "the old alert that is open", alerts(t, n, "open"), "hook work: 3 jobs failed in a row: no")
	})
}
