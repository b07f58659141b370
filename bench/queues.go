package main

import (
	"strings"
	"sync/atomic"
	"time"
)

const (
	backlog = 100_000
	callers = 64
)

// payload is 200 bytes as JSON.
func payload() string { return strings.Repeat("x", 198) }

// queue is a durable job queue on an empty store.
type queue interface {
	submit(payload string)
	submitBulk(payload string, count int)
	// work starts the workers.
	work(handle func() error)
	// finished reports whether every job's ending has been stored.
	finished() bool
	close()
}

// queues runs one measurement on each queue that is written in Go, and the same on BullMQ.
func (l *lab) queues(measure func(queue) []float64, bullmq ...any) (contenders []contender) {
	add := func(name string, open func() queue) {
		contenders = append(contenders, contender{name, func() []float64 {
			q := open()
			defer q.close()
			return measure(q)
		}})
	}
	add(ours+", SQLite", func() queue { return l.ecluse(l.sqlite(), wideOpen()) })
	add(ours+", PostgreSQL", func() queue { return l.ecluse(l.postgres().Schema(), wideOpen()) })
	add(ours+", PostgreSQL, 3 nodes", func() queue { return l.cluster(3) })
	add("River, SQLite", func() queue { return l.riverOnSQLite() })
	add("River, PostgreSQL", func() queue { return l.riverOnPostgres(riverWorkers) })
	add("Asynq", func() queue { return l.asynq() })
	return append(contenders, l.bullMQ(bullmq...))
}

func (l *lab) bullMQ(args ...any) contender {
	return contender{"BullMQ", func() []float64 {
		port, stop := l.redis()
		defer stop()
		return node(append([]any{args[0], port}, args[1:]...)...)
	}}
}

// drainRate counts from the start of the workers to the last stored ending.
func drainRate(q queue, count int) []float64 {
	var handled atomic.Int64
	return perSecond(count, func() {
		q.work(func() error { handled.Add(1); return nil })
		until(func() bool { return handled.Load() >= int64(count) && q.finished() })
	})
}

func drain(l *lab) {
	l.compare(table{title: "Drain 100,000", columns: []string{"Jobs a second"}}, l.queues(func(q queue) []float64 {
		q.submitBulk(payload(), backlog)
		return drainRate(q, backlog)
	}, "drain", backlog)...)
}

func submit(l *lab) {
	const count = 30_000
	l.compare(table{title: "Submit one by one, 64 callers", columns: []string{"Jobs a second"}}, l.queues(func(q queue) []float64 {
		text := payload()
		return perSecond(count, func() { together(callers, count, func(int) { q.submit(text) }) })
	}, "submit", count, callers)...)
}

func bulk(l *lab) {
	l.compare(table{title: "Submit 100,000 in bulk", columns: []string{"Jobs a second"}}, l.queues(func(q queue) []float64 {
		return perSecond(backlog, func() { q.submitBulk(payload(), backlog) })
	}, "bulk", backlog)...)
}

func latency(l *lab) {
	const count = 300
	t := table{title: "Submit to start", columns: []string{"p50 ms", "p99 ms"}, lowerIsBetter: true}
	l.compare(t, l.queues(func(q queue) []float64 {
		started := make(chan time.Time, 1)
		q.work(func() error { started <- time.Now(); return nil })
		return waits(count, func() time.Time {
			q.submit(payload())
			return <-started
		})
	}, "latency", count)...)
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
