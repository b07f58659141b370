// Package engine moves jobs from queues through attempts to endings, without
// exceeding a limit or losing a job, beside any number of other engines on the
// same store.
//
// One goroutine, the writer, does all that is stored. It works in ticks: each
// takes whatever has arrived in the inbox, plays it in one transaction, claims
// the jobs that may start, and acts on those claims once they are on disk.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

// Scope is which jobs an engine runs.
type Scope int

const (
	// OwnWork is what was submitted, resumed or retried through this engine, and its follow-ups.
	OwnWork Scope = iota
	// AllWork is every job whose hook was declared with an action.
	AllWork
	// NoWork is for an engine that only submits, changes and reads.
	NoWork
)

// Options configure an engine. The zero value is valid.
type Options struct {
	Scope     Scope
	Logger    *slog.Logger
	Observers []Observer
	// BeforeRecovery must leave no process of a dead engine's attempts running
	// on this machine. Until it succeeds, their jobs are not tried again.
	BeforeRecovery func(ctx context.Context) error
}

// Engine runs the queues of one store. It is safe for concurrent use.
type Engine struct {
	store   *store.Store
	options Options
	node    store.NodeID
	leave   func()
	wake    chan struct{}
	hinted  chan struct{}
	stopped chan struct{}
	crew    crew
	writer  writer

	mu    sync.Mutex
	inbox inbox
	locks map[string]*lock
	// attempts are those claimed here whose endings are not yet stored.
	attempts map[job.ID]*attempt
	// reporters have news that is stored a few times a second.
	reporters           []*attempt
	tokens              map[string]*attempt
	waiters             map[job.ID]map[chan struct{}]bool
	changed, batchEnded chan struct{}
	failure             error
	phase               phase
}

type phase int

const (
	open phase = iota
	draining
	closed
)

// stopWait bounds the wait for attempts that have been told to stop.
const stopWait = time.Minute

// Open starts an engine on a store, once it has recovered what dead engines left.
func Open(ctx context.Context, s *store.Store, options Options) (*Engine, error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	e := &Engine{
		store: s, options: options, node: store.NodeID(1 + rand.Int64N(1<<53)),
		wake: make(chan struct{}, 1), hinted: make(chan struct{}, 1),
		stopped: make(chan struct{}), changed: make(chan struct{}), batchEnded: make(chan struct{}),
		locks: map[string]*lock{}, attempts: map[job.ID]*attempt{}, tokens: map[string]*attempt{},
		waiters: map[job.ID]map[chan struct{}]bool{},
	}
	host, _ := os.Hostname()
	e.writer = newWriter(store.Profile{
		Name: fmt.Sprintf("%s:%d", host, os.Getpid()), Lease: s.Lease(), All: options.Scope == AllWork,
	})
	var err error
	if e.leave, err = s.Attend(e.node, func() { signal(e.hinted) }); err != nil {
		return nil, fmt.Errorf("join the store: %w", err)
	}
	go e.write()
	if err := e.Do(ctx, func(*Tx) error { return nil }); err != nil {
		e.halt()
		return nil, err
	}
	return e, nil
}

// Store is the engine's store, for reading.
func (e *Engine) Store() *store.Store { return e.store }

// Healthy returns why the last write failed, or nil if it did not.
func (e *Engine) Healthy() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.failure
}

// Close starts no more jobs and lets attempts finish until ctx ends. It then
// stops them, and leaves their jobs queued. It does not close the store.
func (e *Engine) Close(ctx context.Context) error {
	e.mu.Lock()
	was := e.phase
	e.phase = max(was, draining)
	e.mu.Unlock()
	if was != open {
		<-e.stopped
		return nil
	}
	defer e.halt()
	background := context.WithoutCancel(ctx)
	// If this fails, the others go on yielding to this node until it falls silent.
	_ = e.Do(background, func(tx *Tx) error {
		tx.reprofile(func(p *store.Profile) { p.Hooks = nil })
		return nil
	})
	if !e.awaitAttempts(ctx) {
		e.interrupt(errShutdown)
		patient, cancel := context.WithTimeout(background, stopWait)
		defer cancel()
		if !e.awaitAttempts(patient) {
			return errors.New("some attempts did not stop: the next start will recover them")
		}
	}
	return e.Do(background, func(tx *Tx) error {
		tx.leaving = true
		return nil
	})
}

// awaitAttempts reports whether every action returned before ctx ended.
func (e *Engine) awaitAttempts(ctx context.Context) bool {
	for {
		e.mu.Lock()
		changed, busy := e.changed, false
		for _, a := range e.attempts {
			busy = busy || !a.finished
		}
		e.mu.Unlock()
		if !busy {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// interrupt stops every attempt under way.
func (e *Engine) interrupt(cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range e.attempts {
		a.stop(cause)
	}
}

func (e *Engine) halt() {
	e.mu.Lock()
	e.phase = closed
	e.mu.Unlock()
	e.nudge()
	<-e.stopped
	e.leave()
}

func errClosed() error { return problem.New(problem.Unavailable, "ecluse is shutting down") }
