package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/retry"
)

// workload is a drain in a shape other than the one that the peers are compared on.
type workload struct {
	jobs, queues, keys, payloadBytes int
	limits                           limit.Limits
	// failEvery makes one job in so many fail its first attempt.
	failEvery int64
}

func untuned(l *lab) {
	keyed := wideOpen()
	keyed.PerKey.Concurrency = 1
	shape := func(name string, w workload) contender {
		return contender{ours + ", " + name, func() []float64 { return w.run(l) }}
	}
	l.compare(table{title: "Other shapes, on SQLite", columns: []string{"Drained a second", "Submitted a second"}},
		shape("100 queues of 20", workload{jobs: 50_000, queues: 100, limits: limit.Limits{Concurrency: 20}}),
		shape("100,000 keys", workload{jobs: backlog, keys: backlog, limits: keyed}),
		shape("100 keys", workload{jobs: 20_000, keys: 100, limits: keyed}),
		shape("64 KiB payloads", workload{jobs: 3000, payloadBytes: 64 << 10, limits: wideOpen()}),
		shape("a tenth retrying", workload{jobs: 50_000, failEvery: 10, limits: wideOpen()}),
		shape("concurrency 3", workload{jobs: 5000, limits: limit.Limits{Concurrency: 3}}),
	)
}

func (w workload) run(l *lab) []float64 {
	engine, queues := must.Get(ecluse.Open(l.ctx, ecluse.Config{Database: l.sqlite()})), max(w.queues, 1)
	defer engine.Close(l.ctx)
	policy := retry.Default()
	policy.Base = time.Millisecond
	register := func(handler ecluse.Handler[string, any]) (hooks []*ecluse.Hook[string, any]) {
		for i := range queues {
			name := fmt.Sprint("q", i)
			hooks = append(hooks, must.Get(ecluse.Handle(l.ctx, engine, name, handler,
				ecluse.On(must.Get(engine.Queue(l.ctx, name, w.limits))), ecluse.Retry(policy))))
		}
		return hooks
	}

	hooks := register(nil)
	var keyOf func(string) []ecluse.JobOption
	if n := 0; w.keys > 0 {
		keyOf = func(string) []ecluse.JobOption { n++; return []ecluse.JobOption{ecluse.Key(fmt.Sprint(n % w.keys))} }
	}
	submitted := perSecond(w.jobs, func() {
		for _, hook := range hooks {
			must.Get(hook.SubmitBatch(l.ctx, repeated(payload()+strings.Repeat("x", w.payloadBytes), w.jobs/queues), keyOf))
		}
	})

	var first, succeeded atomic.Int64
	drained := perSecond(w.jobs, func() {
		register(func(_ context.Context, job *ecluse.Job[string]) (any, error) {
			if w.failEvery > 0 && job.Attempt == 1 && first.Add(1)%w.failEvery == 0 {
				return nil, retry.Transient(errors.New("try again"))
			}
			succeeded.Add(1)
			return nil, nil
		})
		until(func() bool { return succeeded.Load() == int64(w.jobs) && settled(l.ctx, engine) })
	})
	return append(drained, submitted...)
}
