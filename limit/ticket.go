package limit

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/paced"
	"github.com/ecluse/ecluse/internal/pause"
)

// ticket is one call's place in a queue. It serves as that call's paced.Gate, and
// as the paced.Permit of the attempt in flight.
type ticket struct {
	place
	queue    *Queue
	key      string
	priority int
	arrival  uint64
	cost     int64
	lane     *lane
	started  time.Time
	// wake cuts the ticket's wait short.
	wake context.CancelFunc
}

func (q *Queue) ticket(o options) (*ticket, error) {
	if err := backoff.Check(o.policy); err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return &ticket{queue: q, key: o.key, priority: o.priority}, q.limits.Fits(o.cost)
}

func (t *ticket) before(other *ticket) bool {
	if t.priority != other.priority {
		return t.priority > other.priority
	}
	return t.arrival < other.arrival
}

// Acquire implements paced.Gate.
func (t *ticket) Acquire(ctx context.Context, cost int64) (paced.Permit, error) {
	if err := t.queueUp(ctx, cost); err != nil {
		return nil, err
	}
	// Letting go of a contended lock can take a while, which must not shorten the next gap.
	t.queue.launched.Store(int64(time.Since(t.queue.created)))
	return t, nil
}

// queueUp waits in line, and starts. The first ticket keeps the time itself, so
// that no hand-over lies between the moment that the gate records and the work.
func (t *ticket) queueUp(ctx context.Context, cost int64) error {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	t.cost = cost
	q.join(t)
	for ctx.Err() == nil {
		var opening gate.Opening
		if q.next() == t && !q.full() {
			if opening = q.opening(cost); opening.Why == gate.Open {
				t.start()
				return nil
			}
		}
		t.wait(ctx, opening)
	}
	q.leave(t)
	q.review(t.lane)
	q.wakeNext()
	return ctx.Err()
}

// wait gives up the lock until the opening, if there is one, or until it is woken.
func (t *ticket) wait(ctx context.Context, opening gate.Opening) {
	ctx, t.wake = context.WithCancel(ctx)
	defer t.wake()
	t.queue.mu.Unlock()
	defer t.queue.mu.Lock()
	if opening.Why == gate.Open {
		<-ctx.Done()
	} else {
		_ = pause.Until(ctx, opening.At)
	}
}

func (t *ticket) start() {
	q := t.queue
	q.leave(t)
	q.running++
	t.lane.running++
	t.lane.lastStart = q.now()
	q.review(t.lane)
	q.wakeNext()
	// Waking another goroutine takes a while, so the clock is read again, last.
	t.started = q.now()
	t.lane.lastStart = t.started
	q.state.Start(q.limits, t.started, t.cost)
}

// Done frees the slot. A refused call keeps its place in line. One that failed
// goes to the back, so that an outage is probed by calls with attempts to spare.
func (t *ticket) Done(reply gate.Reply) {
	q := t.queue
	q.change(func() {
		reply.Started = t.started
		q.state.Settle(q.limits, q.now(), reply)
		q.running--
		t.lane.running--
		q.review(t.lane)
		if reply.Answer == gate.Unavailable {
			t.arrival = 0
		}
	})
}
