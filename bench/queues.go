package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/retry"
)

const (
	backlog = 100_000
	callers = 64
	// payloadBytes is the size of a payload as JSON.
	payloadBytes = 200
)

func payload() string { return text(payloadBytes) }

// text is random, so that no contender gains by compressing it, and has a size as JSON.
func text(size int) string {
	var random strings.Builder
	for random.Len() < size {
		random.WriteString(rand.Text())
	}
	return random.String()[:size-len(`""`)]
}

// layout is how a contender's workers are arranged. The zero value is one
// queue, with as many workers as suits the contender best.
type layout struct {
	// Queues each have so many Workers.
	Queues, Workers int
	// Eager retries come after a millisecond, and do not run out.
	Eager bool
}

const eagerAttempts, eagerDelay = 20, time.Millisecond

func (l layout) names() (names []string) {
	for i := range max(l.Queues, 1) {
		names = append(names, fmt.Sprint("q", i))
	}
	return names
}

// queue is a durable job queue on an empty store.
type queue interface {
	submit(payload string)
	// submitBulk shares jobs evenly between the queues of the layout.
	submitBulk(payload string, count int)
	// work starts the workers. A job whose handler fails is retried.
	work(handle func() error)
	// finished reports whether every job's ending has been stored.
	finished() bool
	close()
}

// queues runs one measurement on each queue that is written in Go, and the same on BullMQ.
func (l *lab) queues(shape layout, measure func(queue) []float64, bullmq ...any) (contenders []contender) {
	add := func(name string, open func() queue) {
		contenders = append(contenders, contender{name, func() []float64 {
			q := open()
			defer q.close()
			return measure(q)
		}})
	}
	add(ours+", SQLite", func() queue { return l.ecluse(l.sqlite(), shape, wideOpen()) })
	add(ours+", PostgreSQL", func() queue { return l.ecluse(l.postgres().Schema(), shape, wideOpen()) })
	if shape == (layout{}) {
		add(ours+", PostgreSQL, 3 nodes", func() queue { return l.cluster(3) })
	}
	add("River, SQLite", func() queue { return l.riverOnSQLite(shape) })
	add("River, PostgreSQL", func() queue { return l.riverOnPostgres(shape) })
	add("Asynq", func() queue { return l.asynq(shape) })
	return append(contenders, l.bullMQ(bullmq...))
}

func (l *lab) bullMQ(args ...any) contender {
	return contender{"BullMQ", func() []float64 {
		port, stop := l.redis()
		defer stop()
		return node(append([]any{args[0], port}, args[1:]...)...)
	}}
}

// workload is a backlog to submit in bulk and then drain.
type workload struct {
	layout
	Jobs, PayloadBytes int
	// FailEvery makes one attempt in so many fail.
	FailEvery int64
}

func (w workload) compare(l *lab, title string) {
	t := table{title: title, columns: []string{"Drained a second", "Submitted in bulk a second"}, rated: 2}
	l.compare(t, l.queues(w.layout, func(q queue) []float64 {
		submitted := perSecond(w.Jobs, func() { q.submitBulk(text(w.PayloadBytes), w.Jobs) })
		return append(w.drain(q), submitted...)
	}, "drain", string(must.Get(json.Marshal(w))))...)
}

// drain counts from the start of the workers to the last stored ending.
func (w workload) drain(q queue) []float64 {
	var attempts, succeeded atomic.Int64
	return perSecond(w.Jobs, func() {
		q.work(func() error {
			if w.FailEvery > 0 && attempts.Add(1)%w.FailEvery == 0 {
				return retry.Transient(errors.New("try again"))
			}
			succeeded.Add(1)
			return nil
		})
		until(func() bool { return succeeded.Load() >= int64(w.Jobs) && q.finished() })
	})
}

func drain(l *lab) { workload{Jobs: backlog, PayloadBytes: payloadBytes}.compare(l, "100,000 jobs") }

func submit(l *lab) {
	const count = 30_000
	l.compare(table{title: "Submit one by one, 64 callers", columns: []string{"Jobs a second"}, rated: 1}, l.queues(layout{}, func(q queue) []float64 {
		input := payload()
		return perSecond(count, func() { together(callers, count, func(int) { q.submit(input) }) })
	}, "submit", count, callers)...)
}

func latency(l *lab) {
	const count = 300
	t := table{title: "Submit to start", columns: []string{"p50 ms", "p99 ms"}, rated: 2, lowerIsBetter: true}
	contenders := l.queues(layout{}, func(q queue) []float64 {
		input, started := payload(), make(chan time.Time, 1)
		q.work(func() error { started <- time.Now(); return nil })
		return waits(count, func() time.Time {
			q.submit(input)
			return <-started
		})
	}, "latency", count)
	l.compare(t, contenders...)
	l.compare(table{title: "No queue", columns: t.columns},
		contender{"Append 200 bytes to a file, and sync", func() []float64 { return l.syncedAppends(count, payloadBytes) }},
		contender{"Append 7 pages, as one SQLite commit does", func() []float64 { return l.syncedAppends(count, 7<<12) }})
}

// syncedAppends is the least that a durable start can cost on this disk.
func (l *lab) syncedAppends(count, size int) []float64 {
	file, data := must.Get(os.Create(filepath.Join(l.folder(), "log"))), make([]byte, size)
	defer file.Close()
	return waits(count, func() time.Time {
		must.Get(file.Write(data))
		must.Do(file.Sync())
		return time.Now()
	})
}

// waits gives the median and 99th percentile of the time from each call to the
// moment that it returns, with a rest between calls and after a warm-up.
func waits(count int, call func() time.Time) []float64 {
	const warmUp = 20
	var samples []float64
	for range warmUp + count {
		time.Sleep(3 * time.Millisecond)
		began := time.Now()
		samples = append(samples, milliseconds(call().Sub(began)))
	}
	return []float64{percentile(samples[warmUp:], 50), percentile(samples[warmUp:], 99)}
}
