package engine_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
)

// These are for profiling the engine alone. The comparisons with peers are in bench/.

type nothing struct{}

func (nothing) Run(context.Context, job.Attempt) (json.RawMessage, error) { return nil, nil }

func benchWorld(b *testing.B) (*world, job.Spec) {
	w := newWorld(b, gate.Limits{Concurrency: 2000, Adaptive: true})
	w.hook("h", nil, func(h *engine.Hook) { h.Action = nothing{} })
	return w, job.Spec{Hook: "h", Options: job.Options{Input: json.RawMessage(`"` + strings.Repeat("x", 198) + `"`)}}
}

func bulk(n *node, s job.Spec, count int) job.BatchID {
	return must(n.engine.SubmitBatch(n.t.Context(), engine.Submission{
		Project: "p", Trigger: job.TriggerSubmit, Jobs: func(yield func(job.Spec, error) bool) {
			for i := 0; i < count && yield(s, nil); i++ {
				continue
			}
		},
	})).Batch.ID
}

func BenchmarkBulkSubmit(b *testing.B) {
	w, s := benchWorld(b)
	n := w.open(engine.NoWork)
	b.ResetTimer()
	bulk(n, s, b.N)
}

func BenchmarkSubmit(b *testing.B) {
	w, s := benchWorld(b)
	n := w.open(engine.NoWork)
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			n.submit(s)
		}
	})
}

func BenchmarkDrain(b *testing.B) {
	w, s := benchWorld(b)
	id := bulk(w.open(engine.NoWork), s, b.N)
	b.ResetTimer()
	w.open(engine.AllWork).finish(id)
}

func BenchmarkSubmitAndWait(b *testing.B) {
	w, s := benchWorld(b)
	n := w.open(engine.AllWork)
	for b.Loop() {
		n.wait(n.submit(s))
	}
}
