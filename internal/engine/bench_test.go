package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
)

// These are for profiling the engine alone. The comparisons with peers are in bench/.

type nothing struct{}

func (nothing) Run(context.Context, job.Attempt) (json.RawMessage, error) { return nil, nil }

func benchWorld(b *testing.B) (*world, job.Spec) {
	w := newWorld(b, gate.Limits{Concurrency: 2000, Adaptive: true})
	w.hook("h", nil, func(h *engine.Hook) { h.Action = nothing{} })
	return w, job.Spec{Hook: "h", Input: json.RawMessage(`"` + strings.Repeat("x", 198) + `"`)}
}

func bulk(n *node, s job.Spec, count int) job.BatchID {
	return must.Get(n.engine.SubmitBatch(n.t.Context(), engine.Submission{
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

func BenchmarkDrainOnThreeNodes(b *testing.B) {
	w, s := benchWorld(b)
	id := bulk(w.open(engine.NoWork), s, b.N)
	b.ResetTimer()
	w.open(engine.AllWork)
	w.open(engine.AllWork)
	w.open(engine.AllWork).finish(id)
}

func BenchmarkSubmitOnThreeNodes(b *testing.B) {
	w, s := benchWorld(b)
	nodes := []*node{w.open(engine.NoWork), w.open(engine.NoWork), w.open(engine.NoWork)}
	var callers atomic.Int64
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for n := nodes[callers.Add(1)%3]; pb.Next(); {
			n.submit(s)
		}
	})
}

func BenchmarkSubmitToStart(b *testing.B) {
	for _, nodes := range []int{1, 3} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			w, s := benchWorld(b)
			started := make(chan time.Time)
			w.hook("h", func(context.Context, job.Attempt) error {
				started <- time.Now()
				return nil
			})
			n := w.open(engine.AllWork)
			for range nodes - 1 {
				w.open(engine.AllWork)
			}
			var waits []time.Duration
			for b.Loop() {
				time.Sleep(5 * time.Millisecond)
				began := time.Now()
				n.submit(s)
				waits = append(waits, (<-started).Sub(began))
			}
			slices.Sort(waits)
			b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

// BenchmarkHistory logs the pace of each 100,000 jobs, as finished ones pile up.
func BenchmarkHistory(b *testing.B) {
	const round = 100_000
	w, s := benchWorld(b)
	n := w.open(engine.AllWork)
	var paces []int
	for b.Loop() {
		id := bulk(n, s, round)
		began := time.Now()
		n.finish(id)
		paces = append(paces, int(round/time.Since(began).Seconds()))
	}
	b.Log("jobs drained a second:", paces)
}

func BenchmarkABatchOfManyPriorities(b *testing.B) {
	w, _ := benchWorld(b)
	w.limits.Concurrency = 20
	id := w.open(engine.NoWork).batch(specs("h", 1, b.N, func(i int, s *job.Spec) { s.Priority = i%2000 - 1000 })...)
	b.ResetTimer()
	w.open(engine.AllWork).finish(id)
}

// batches submits each job as a batch of its own, and returns the last.
func batches(n *node, all []job.Spec) (last job.BatchID) {
	err := n.engine.Do(n.t.Context(), func(tx *engine.Tx) error {
		for _, s := range all {
			last = must.Get(tx.Submit(engine.Submission{Project: "p", Trigger: job.TriggerSubmit, Jobs: engine.Specs(s)})).Batch.ID
		}
		return nil
	})
	return must.Get(last, err)
}

func BenchmarkAJobBehindBatchesThatAreNotDue(b *testing.B) {
	w, s := benchWorld(b)
	w.limits.Concurrency = 1
	idle := w.open(engine.NoWork)
	batches(idle, specs("h", 1, b.N, func(_ int, s *job.Spec) { s.RunAt = time.Now().Add(time.Hour) }))
	id := idle.batch(s)
	b.ResetTimer()
	w.open(engine.AllWork).finish(id)
}

func BenchmarkBatchesOfOneKey(b *testing.B) {
	w, _ := benchWorld(b)
	w.limits.PerKey.Concurrency = 1
	id := batches(w.open(engine.NoWork), specs("h", 1, b.N, oneKey))
	b.ResetTimer()
	w.open(engine.AllWork).finish(id)
}
