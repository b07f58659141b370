package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// awaitPace keeps a waiter from reading after every commit of a busy engine.
const awaitPace = 5 * time.Millisecond

// Changed is closed at the next sign that the store may have changed. Take it before reading.
func (e *Engine) Changed() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.changed
}

// BatchEnded is closed when this engine next ends a batch. Take it before reading.
func (e *Engine) BatchEnded() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.batchEnded
}

// Stopped is closed once the engine has closed.
func (e *Engine) Stopped() <-chan struct{} { return e.stopped }

// announce closes a channel that others wait on, and makes the next. The caller holds Engine.mu.
func announce(news *chan struct{}) {
	close(*news)
	*news = make(chan struct{})
}

// Await reads the store after each change, until done says so.
func (e *Engine) Await(ctx context.Context, done func(v *store.View) (bool, error)) error {
	for {
		changed := e.Changed()
		if finished, err := e.check(ctx, done); finished || err != nil {
			return err
		}
		time.Sleep(awaitPace)
		if err := e.awaitSignal(ctx, changed); err != nil {
			return err
		}
	}
}

// AwaitJob is Await for what can change only when one job ends.
func (e *Engine) AwaitJob(ctx context.Context, id job.ID, done func(v *store.View) (bool, error)) error {
	ended := make(chan struct{}, 1)
	e.mu.Lock()
	if e.waiters[id] == nil {
		e.waiters[id] = map[chan struct{}]bool{}
	}
	e.waiters[id][ended] = true
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if delete(e.waiters[id], ended); len(e.waiters[id]) == 0 {
			delete(e.waiters, id)
		}
	}()
	for {
		if finished, err := e.check(ctx, done); finished || err != nil {
			return err
		}
		if err := e.awaitSignal(ctx, ended); err != nil {
			return err
		}
	}
}

func (e *Engine) check(ctx context.Context, done func(v *store.View) (bool, error)) (finished bool, err error) {
	err = e.store.Read(ctx, func(v *store.View) (err error) {
		finished, err = done(v)
		return err
	})
	return finished, err
}

func (e *Engine) awaitSignal(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-e.stopped:
		return errClosed()
	}
}

func (e *Engine) awaited() []job.ID {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.waiters))
}

// notify wakes those who wait for ended jobs. The caller holds e.mu.
func (e *Engine) notify(ended []job.ID) {
	if len(e.waiters) == 0 {
		return
	}
	for _, id := range ended {
		for waiter := range e.waiters[id] {
			signal(waiter)
		}
	}
}
