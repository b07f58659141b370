package limit

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/retry"
)

// Queue holds the limits that protect one provider, and the calls that wait on
// them: the highest priority first, then the oldest. It is safe for concurrent
// use, runs no goroutine of its own, and needs no closing.
type Queue struct {
	defaults options
	created  time.Time
	// launched is when a call last left the lock behind, as a time since created.
	launched atomic.Int64

	mu               sync.Mutex
	limits           gate.Limits
	state            gate.State
	running, waiting int
	arrivals         uint64
	lanes            map[string]*lane
	// ready holds the lanes whose first ticket waits for the queue alone.
	ready line[*lane]
}

// New makes a queue. Its options are the defaults for every call.
func New(limits Limits, opts ...Option) (*Queue, error) {
	q := &Queue{
		defaults: options{policy: retry.Default()}.with(opts),
		created:  time.Now(),
		lanes:    map[string]*lane{},
	}
	if err := errors.Join(q.SetLimits(limits), backoff.Check(q.defaults.policy)); err != nil {
		return nil, err
	}
	return q, nil
}

// SetLimits changes the limits at once. Earlier starts count against the new ones.
func (q *Queue) SetLimits(limits Limits) error {
	next := gate.LimitsOf(limits)
	if err := next.Check(); err != nil {
		return err
	}
	q.change(func() {
		q.state.Retune(q.limits, next)
		q.limits = next
		for _, l := range q.lanes {
			q.review(l)
		}
	})
	return nil
}

// Resume lifts a provider's pause, and a hold.
func (q *Queue) Resume() { q.change(q.state.Resume) }

// Status describes the queue as it is now.
func (q *Queue) Status() Status {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := q.now()
	state := q.state.Status(q.limits, now)
	status := Status{
		Running: q.running, Waiting: q.waiting,
		Held: state.Held, PausedUntil: state.PausedUntil, Pace: state.Pace, Learned: state.Learned,
	}
	switch next := q.next(); {
	case state.Held:
		status.Why = state.HoldReason
	case q.waiting == 0:
	case next == nil:
		status.Why = "every waiting key is at its limit"
	case q.full():
		status.Why = "every slot is taken"
	default:
		status.Why = q.opening(next.cost).Why.String()
	}
	return status
}

// change applies an edit under the lock, then has the first in line look again.
func (q *Queue) change(edit func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	edit()
	q.wakeNext()
}

func (q *Queue) wakeNext() {
	if next := q.next(); next != nil && next.wake != nil && !q.full() {
		next.wake()
	}
}

func (q *Queue) next() *ticket {
	if len(q.ready) == 0 {
		return nil
	}
	return q.ready[0].tickets[0]
}

func (q *Queue) opening(cost int64) gate.Opening {
	if launched := q.launched.Load(); launched > 0 {
		q.state.Launched(q.created.Add(time.Duration(launched)))
	}
	return q.state.Opening(q.limits, q.now(), cost)
}

func (q *Queue) full() bool {
	slots := q.state.Slots(q.limits)
	return slots > 0 && q.running >= slots
}

// now follows the monotonic clock, so that setting the system's moves no limit.
func (q *Queue) now() time.Time { return q.created.Add(time.Since(q.created)) }
