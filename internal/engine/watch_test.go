package engine_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
)

func TestAWatcherIsToldWhenAnotherProjectCrowdsOutItsNews(t *testing.T) {
	simulate(t, gate.Limits{}, func(t *testing.T, w *world) {
		n := w.open(engine.NoWork)
		must.Equal(t, "declaring", n.engine.Declare(t.Context(), engine.Project{Name: "quiet", Hooks: w.hooks}), nil)
		id := must.Get(n.engine.Submit(t.Context(), "quiet", spec("h", 0), "")).ID
		crowd := n.batch(specs("h", 1, 300)...)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for update, err := range n.Watch(ctx, service.WatchRequest{Project: "quiet"}) {
			if must.Get(update, err).Type == "snapshot" {
				time.Sleep(50 * time.Millisecond) // Both cancels then fall between two updates.
				n.cancel(job.Filter{IDs: []job.ID{id}})
				n.cancel(job.Filter{Batch: crowd})
			} else if update.Truncated || slices.ContainsFunc(update.Jobs, func(j job.Job) bool { return j.State.Ended() }) {
				return
			}
		}
		t.Error("the watcher heard neither of the ending nor that it had missed any")
	})
}
