package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/ecluse/ecluse/internal/job"
)

// inbox is what has arrived for the next tick.
type inbox struct {
	// Requests are refused when their tick fails.
	operations []*operation
	submits    []*submit
	callers    *callers
	// Facts are kept until a tick succeeds.
	notes     []note
	gaps      []*attempt
	finished  []*attempt
	abandoned []job.BatchID
	// locks have seen a start, an end or a call.
	locks []*lock
}

// operation is work to be done inside a tick.
type operation struct {
	ctx  context.Context
	work func(*Tx) error
	err  error
}

// callers are the goroutines that wait for one tick.
type callers struct {
	done    chan struct{}
	failure error
	asleep  sync.WaitGroup
}

// Do runs work in the writer's transaction, and returns once that is on disk.
// If work returns an error, what it did is undone. It holds up every queue, so
// it must be brief, and must not call the engine.
func (e *Engine) Do(ctx context.Context, work func(tx *Tx) error) error {
	op := &operation{ctx: ctx, work: work}
	if err := e.request(func(in *inbox) { in.operations = append(in.operations, op) }); err != nil {
		return err
	}
	return op.err
}

// request adds to the inbox, and waits for the tick that plays it.
func (e *Engine) request(add func(*inbox)) error {
	e.mu.Lock()
	if e.phase == closed {
		e.mu.Unlock()
		return errClosed()
	}
	if add(&e.inbox); e.inbox.callers == nil {
		e.inbox.callers = &callers{done: make(chan struct{})}
		e.nudge()
	}
	c := e.inbox.callers
	c.asleep.Add(1)
	defer c.asleep.Done()
	e.mu.Unlock()
	<-c.done
	return c.failure
}

// nudge asks for a tick.
func (e *Engine) nudge() { signal(e.wake) }

func signal(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

// takeInbox also looks at each changed lock, so that a tick sees a slot freed
// together with the ending that freed it.
func (e *Engine) takeInbox() (inbox, phase) {
	e.mu.Lock()
	defer e.mu.Unlock()
	in := e.inbox
	e.inbox = inbox{}
	for _, l := range in.locks {
		l.look()
	}
	return in, e.phase
}

// putBack keeps the facts of a failed tick, ahead of those that came since.
// The caller holds e.mu.
func (e *Engine) putBack(in inbox) {
	e.inbox.notes = slices.Concat(in.notes, e.inbox.notes)
	e.inbox.gaps = slices.Concat(in.gaps, e.inbox.gaps)
	e.inbox.finished = slices.Concat(in.finished, e.inbox.finished)
	e.inbox.abandoned = slices.Concat(in.abandoned, e.inbox.abandoned)
	for _, l := range in.locks {
		l.moves, l.seen.moves = slices.Concat(l.seen.moves, l.moves), nil
		l.markChanged()
	}
}

// answer releases the callers of a tick, and returns once all are running.
// Those that come straight back then share the next commit.
func (in *inbox) answer(failure error) {
	if c := in.callers; c != nil {
		c.failure = failure
		close(c.done)
		c.asleep.Wait()
	}
}
