package figures_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/retry"
)

type nothing struct{}

func (nothing) Run(context.Context, job.Attempt) (json.RawMessage, error) { return nil, nil }

// stopwatch times an observer, with what it leaves for after the commit.
type stopwatch struct {
	engine.Observer
	spent time.Duration
}

func (s *stopwatch) Observe(tx *engine.Tx, round *engine.Round) {
	var began time.Time
	tx.AfterCommit(func() { began = time.Now() })
	now := time.Now()
	s.Observer.Observe(tx, round)
	s.spent += time.Since(now)
	tx.AfterCommit(func() { s.spent += time.Since(began) })
}

// BenchmarkDrain is the engine's, without a recorder and with one.
func BenchmarkDrain(b *testing.B) {
	b.Run("bare", func(b *testing.B) { drain(b, func(*engine.Engine) {}) })
	b.Run("recorded", func(b *testing.B) {
		var recorder figures.Recorder
		timed := stopwatch{Observer: &recorder}
		drain(b, recorder.Start, &timed)
		must.Do(recorder.Close(b.Context()))
		b.ReportMetric(float64(timed.spent)/float64(b.N), "observer-ns/op")
	})
}

func drain(b *testing.B, start func(*engine.Engine), observers ...engine.Observer) {
	e := must.Get(engine.Open(b.Context(), storetest.Open(b, storetest.Database(b)), engine.Options{Observers: observers}))
	start(e)
	declare := func(action job.Action) {
		must.Do(e.Declare(b.Context(), engine.Project{
			Name: "p", Queues: map[string]engine.Queue{"q": {Limits: gate.Limits{Concurrency: 2000, Adaptive: true}}},
			Hooks: map[string]engine.Hook{"h": {Action: action, Hook: store.Hook{Queue: "p/q", Retry: retry.Default()}}},
		}))
	}
	declare(nil)
	jobs := engine.Specs(slices.Repeat([]job.Spec{{Hook: "h"}}, b.N)...)
	id := must.Get(e.SubmitBatch(b.Context(), engine.Submission{Project: "p", Trigger: job.TriggerSubmit, Jobs: jobs})).Batch.ID
	b.ResetTimer()
	declare(nothing{})
	must.Do(e.Await(b.Context(), func(v *store.View) (bool, error) { return v.BatchRow(id).State != "", nil }))
	must.Do(e.Close(b.Context()))
}
