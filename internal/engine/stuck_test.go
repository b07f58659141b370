package engine_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store"
)

// In each of these, a job waits for something that happens at an awkward moment.

func oneKey(_ int, s *job.Spec) { s.Key = "A" }

func TestAKeyThatIsFreedDuringAShutdownLetsItsNextJobGo(t *testing.T) {
	simulate(t, gate.Limits{PerKey: gate.KeyLimits{Concurrency: 1}}, func(t *testing.T, w *world) {
		w.hook("h", takes(2*time.Second))
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 0, 1, oneKey)...)
		time.Sleep(500 * time.Millisecond)
		// A slow commit puts the ending and the leaving into one tick.
		time.AfterFunc(time.Second, func() {
			_ = n.engine.Do(t.Context(), func(*engine.Tx) error { time.Sleep(2 * time.Second); return nil })
		})
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		must.Equal(t, "closing", n.engine.Close(ctx), nil)
		must.Equal(t, "succeeded", w.open(engine.AllWork).finish(id).Succeeded, 2)
	})
}

func TestAKeyIsFreedOnTheQueueThatItsJobHasLeft(t *testing.T) {
	simulate(t, gate.Limits{PerKey: gate.KeyLimits{Concurrency: 1}}, func(_ *testing.T, w *world) {
		w.hook("mover", takes(2*time.Second))
		n := w.open(engine.AllWork)
		n.batch(specs("mover", 0, 0, oneKey)...)
		id := n.batch(specs("h", 1, 1, oneKey)...)
		time.Sleep(time.Second)
		w.hook("mover", nil, func(h *engine.Hook) { h.Queue = "p/free" })
		w.declare(n)
		n.finish(id)
		w.wantStarts("0@0", "1@2")
	})
}

func TestAJobThatNoLongerFitsFreesItsKeyAndGetsItsCleanUp(t *testing.T) {
	simulate(t, gate.Limits{PerKey: gate.KeyLimits{Concurrency: 1}}, func(t *testing.T, w *world) {
		w.hook("h", takes(2*time.Second), func(h *engine.Hook) { h.OnFailure = "undo" })
		w.hook("undo", nil, func(h *engine.Hook) { h.Queue = "p/free" })
		n := w.open(engine.AllWork)
		id := n.batch(specs("h", 0, 2, oneKey, func(i int, s *job.Spec) { s.Cost = []int64{1, 50, 1}[i] })...)
		time.Sleep(time.Second)
		w.limits.Budgets = []gate.Rate{{Count: 10, Per: time.Minute}}
		w.declare(n)
		batch := n.finish(id)
		must.Equal(t, "tally", batch.Tally, job.Tally{Total: 3, Succeeded: 2, Failed: 1})
		must.Equal(t, "clean-ups", batch.FollowUps.Succeeded, 1)
		must.Equal(t, "took", batch.EndedAt.Sub(batch.CreatedAt).Round(time.Second), 4*time.Second)
	})
}

func TestRemovingAKeysMinDelayLeavesNoGapBehind(t *testing.T) {
	simulate(t, gate.Limits{PerKey: gate.KeyLimits{MinDelay: time.Minute}}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		n.finish(n.batch(specs("h", 0, 0, oneKey)...))
		w.limits.PerKey.MinDelay = 0
		w.declare(n)
		uses := must.Get(n.engine.Store().Get(t.Context(), func(v *store.View) map[string]store.KeyUse {
			return v.KeyUses([]string{store.LineOf("p/q", "A")})
		}))
		must.Equal(t, "keys remembered", len(uses), 0)
	})
}

// unhurried reports its start after two seconds, and then takes a minute.
type unhurried struct{}

func (unhurried) Run(ctx context.Context, a job.Attempt) (json.RawMessage, error) {
	time.Sleep(2 * time.Second)
	a.Started()
	return nil, takes(time.Minute)(ctx, a)
}

func TestAKeyWhoseMinDelayIsRemovedDuringAStartLetsItsNextJobGo(t *testing.T) {
	simulate(t, gate.Limits{PerKey: gate.KeyLimits{Concurrency: 2, MinDelay: time.Hour}}, func(_ *testing.T, w *world) {
		w.hook("slow", nil, func(h *engine.Hook) { h.Action = unhurried{} })
		n := w.open(engine.AllWork)
		n.batch(specs("slow", 0, 0, oneKey)...)
		id := n.batch(specs("h", 1, 1, oneKey)...)
		time.Sleep(time.Second)
		w.limits.PerKey.MinDelay = 0
		w.declare(n)
		n.finish(id)
		w.wantStarts("1@1")
	})
}
