package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/limit"
)

const pacedJobs, pacedWorkers = 500, 3

func pacing(l *lab) {
	for _, gap := range []time.Duration{10 * time.Millisecond, 2 * time.Millisecond} {
		limits := limit.Limits{Concurrency: pacedWorkers, MinDelay: gap, Adaptive: true}
		inGo := func(name string, run func(start func() error)) contender {
			return contender{name, func() []float64 { return judgePace(recordStarts(run), gap) }}
		}
		durable := func(database func() string) func(func() error) {
			return func(start func() error) {
				q := l.ecluse(database(), layout{}, limits)
				defer q.close()
				q.submitBulk(payload(), pacedJobs)
				q.work(start)
				time.Sleep(pacedJobs * gap)
				until(q.finished)
			}
		}
		bullMQ := l.bullMQ("pacing", pacedJobs, gap.Milliseconds())
		l.compare(table{title: fmt.Sprint("500 jobs, ", gap, " apart"), columns: []string{"% of the rate used", "Gaps too short"}},
			inGo(ours+", SQLite", durable(l.sqlite)),
			inGo(ours+", PostgreSQL", durable(func() string { return l.postgres().Schema() })),
			inGo(ours+", in memory", func(start func() error) {
				q := must.Get(limit.New(limits))
				together(pacedJobs, pacedJobs, func(int) {
					must.Get(limit.Do(l.ctx, q, func(context.Context) (any, error) { return nil, start() }))
				})
			}),
			inGo("x/time/rate", func(start func() error) {
				limiter := rate.NewLimiter(rate.Every(gap), 1)
				together(pacedWorkers, pacedJobs, func(int) {
					must.Do(limiter.Wait(l.ctx))
					must.Do(start())
				})
			}),
			contender{"Bottleneck", func() []float64 { return judgePace(node("bottleneck", pacedJobs, gap.Milliseconds()), gap) }},
			contender{bullMQ.name, func() []float64 { return judgePace(bullMQ.run(), gap) }},
		)
	}
}

// recordStarts returns when each job read the clock, in milliseconds.
func recordStarts(run func(start func() error)) (starts []float64) {
	var mu sync.Mutex
	began := time.Now()
	run(func() error {
		at := time.Since(began)
		mu.Lock()
		defer mu.Unlock()
		starts = append(starts, milliseconds(at))
		return nil
	})
	return starts
}

func judgePace(starts []float64, gap time.Duration) []float64 {
	slices.Sort(starts)
	short, gaps := 0, len(starts)-1
	for i := range gaps {
		if starts[i+1]-starts[i] < milliseconds(gap) {
			short++
		}
	}
	return []float64{100 * float64(gaps) * milliseconds(gap) / (starts[gaps] - starts[0]), float64(short)}
}
