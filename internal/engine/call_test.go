package engine_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
)

func TestCallsOnSeveralNodesShareTheGate(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 2, MinDelay: time.Second}, func(t *testing.T, w *world) {
		nodes := []*node{w.open(engine.AllWork), w.open(engine.AllWork)}
		var mu sync.Mutex
		var starts []time.Time
		var order []int
		var callers sync.WaitGroup
		for i := range 10 {
			callers.Go(func() {
				permit := must.Get(nodes[i%2].engine.Acquire(t.Context(), "p/q", 0))
				mu.Lock()
				starts, order = append(starts, time.Now()), append(order, i%2)
				mu.Unlock()
				permit.Done(gate.Reply{Answer: gate.Accepted})
			})
		}
		callers.Wait()
		for i := 1; i < len(starts); i++ {
			if gap := starts[i].Sub(starts[i-1]); gap < time.Second || gap > 1100*time.Millisecond {
				t.Errorf("gap %d is %v", i, gap)
			}
		}
		if first := order[:4]; !slices.Contains(first, 0) || !slices.Contains(first, 1) {
			t.Errorf("the nodes did not take turns: %v", order)
		}
	})
}

func TestACallerThatLeavesFreesItsPlace(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w *world) {
		n := w.open(engine.AllWork)
		held := must.Get(n.engine.Acquire(t.Context(), "p/q", 0))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := n.engine.Acquire(ctx, "p/q", 0)
		must.Equal(t, "timed out", errors.Is(err, context.DeadlineExceeded), true)
		held.Done(gate.Reply{})
		n.wait(n.submit(spec("h", 1)))
		w.wantStarts("1@1")
	})
}

func TestAJobLendsItsSlotAndItsTimeoutStandsStill(t *testing.T) {
	simulate(t, gate.Limits{Concurrency: 1, MinDelay: time.Minute}, func(t *testing.T, w *world) {
		var n *node
		var token string
		w.hook("h", func(_ context.Context, a job.Attempt) error {
			token = a.Token()
			loan, _ := n.engine.Borrow(token)
			defer loan.Return()
			defer loan.HoldTimeout()()
			permit, err := n.engine.Acquire(loan.Context(), "p/q", 0)
			if err == nil {
				permit.Done(gate.Reply{Answer: gate.Accepted})
			}
			return err
		}, func(h *engine.Hook) { h.Timeout = time.Second })
		n = w.open(engine.AllWork)
		must.Equal(t, "succeeded", n.finish(n.batch(specs("h", 1, 2)...)).Succeeded, 2)
		w.wantStarts("1@0", "2@120")
		_, alive := n.engine.Borrow(token)
		must.Equal(t, "token outlives its attempt", alive, false)
	})
}
