package engine

import (
	"context"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
)

// inbox is what has arrived for the next tick.
type inbox struct {
	// Requests are refused when their tick fails.
	operations []*operation
	submits    []*submit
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
	done chan struct{}
}

// Do runs work in the writer's transaction, and returns once that is on disk.
// If work returns an error, what it did is undone. It holds up every queue, so
// it must be brief, and must not call the engine.
func (e *Engine) Do(ctx context.Context, work func(tx *Tx) error) error {
	op := &operation{ctx: ctx, work: work, done: make(chan struct{})}
	if err := e.request(func(in *inbox) { in.operations = append(in.operations, op) }); err != nil {
		return err
	}
	<-op.done
	return op.err
}

func (e *Engine) request(add func(*inbox)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.phase == closed {
		return errClosed()
	}
	add(&e.inbox)
	e.nudge()
	return nil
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

// answer releases the callers of a tick. A failure outranks their own results.
func (in *inbox) answer(failure error) {
	for _, op := range in.operations {
		if failure != nil {
			op.err = failure
		}
		close(op.done)
	}
	for _, s := range in.submits {
		if failure != nil {
			s.err = failure
		}
		close(s.done)
	}
}
