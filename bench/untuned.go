package main

import (
	"fmt"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/internal/must"
)

func untuned(l *lab) {
	workload{layout{Queues: 100, Workers: 20}, 50_000, payloadBytes, 0}.compare(l, "100 queues of 20 workers")
	workload{layout{}, 3000, 64 << 10, 0}.compare(l, "64 KiB payloads")
	workload{layout{Eager: true}, 50_000, payloadBytes, 11}.compare(l, "A tenth retrying")
	workload{layout{Workers: 3}, 5000, payloadBytes, 0}.compare(l, "Concurrency 3")
}

// keys has no peer: River and BullMQ limit by key only in their paid editions, and Asynq not at all.
func keys(l *lab) {
	limits := wideOpen()
	limits.PerKey.Concurrency = 1
	for _, shape := range []struct{ jobs, keys int }{{backlog, backlog}, {20_000, 100}} {
		on := func(database func() string) func() []float64 {
			return func() []float64 {
				q, n := l.ecluse(database(), layout{}, limits), 0
				defer q.close()
				must.Get(q.hooks[0].SubmitBatch(l.ctx, repeated(payload(), shape.jobs), func(string) []ecluse.JobOption {
					n++
					return []ecluse.JobOption{ecluse.Key(fmt.Sprint(n % shape.keys))}
				}))
				return workload{Jobs: shape.jobs}.drain(q)
			}
		}
		l.compare(table{title: format(float64(shape.keys)) + " keys, one job of each at a time", columns: []string{"Drained a second"}},
			contender{ours + ", SQLite", on(l.sqlite)},
			contender{ours + ", PostgreSQL", on(func() string { return l.postgres().Schema() })})
	}
}
