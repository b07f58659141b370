package engine

import (
	"context"
	"slices"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

// MaxWaitingCalls bounds the gateway calls that wait for one queue on one node.
const MaxWaitingCalls = 10_000

// call is a start that is no job: a gateway call. It lives in memory alone,
// but passes the same stored gate, ahead of the queue's jobs.
type call struct {
	ticket
	// answer gets nil once the call has started.
	answer chan error
	// gone is set once it has been answered, or its caller has left.
	gone bool
}

// Permit is a start that has been made. It holds a slot until Done.
type Permit struct{ call *call }

// Acquire waits until a queue, by its qualified name, lets one call start.
func (e *Engine) Acquire(ctx context.Context, queue string, cost int64) (*Permit, error) {
	c := &call{cost: min(max(cost, 0), maxCost), answer: make(chan error, 1)}
	e.mu.Lock()
	c.lock = e.lockOf(queue)
	switch {
	case e.phase == closed:
		c.reply(errClosed())
	case len(c.lock.calls) >= MaxWaitingCalls:
		c.reply(problem.New(problem.Unavailable, "%d calls already wait for queue %s: send fewer at once", MaxWaitingCalls, queue))
	default:
		c.lock.enter(len(c.lock.calls), c)
	}
	e.mu.Unlock()

	select {
	case err := <-c.answer:
		if err != nil {
			return nil, err
		}
		return &Permit{c}, nil
	case <-ctx.Done():
		e.mu.Lock()
		defer e.mu.Unlock()
		if c.gone && <-c.answer == nil {
			c.end(gate.Reply{})
		}
		c.gone = true
		c.lock.calls = slices.DeleteFunc(c.lock.calls, func(other *call) bool { return other == c })
		c.lock.markChanged()
		e.nudge()
		return nil, context.Cause(ctx)
	}
}

// Done ends the call. The reply's Started and Reserved are filled in here.
func (p *Permit) Done(reply gate.Reply) {
	e := p.call.lock.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	p.call.end(reply)
}

func (c *call) end(reply gate.Reply) { c.lock.ended(&c.ticket, &reply, c.lock.engine.store.Now()) }

func (c *call) reply(err error) {
	if !c.gone {
		c.gone = true
		c.answer <- err
	}
}

func (c *call) wanted() bool { return !c.gone }

func (c *call) launch() {
	e := c.lock.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.lock.started(&c.ticket); c.gone {
		c.end(gate.Reply{})
	}
	c.reply(nil)
}

func (c *call) handBack() {
	if !c.gone {
		c.lock.enter(0, c)
	}
}

func (l *lock) enter(place int, c *call) {
	l.calls = slices.Insert(l.calls, place, c)
	l.markChanged()
	l.engine.nudge()
}

// waitingCalls copies as many calls as one tick could admit.
func (l *lock) waitingCalls() []*call { return slices.Clone(l.calls[:min(len(l.calls), chunk)]) }

func (l *lock) dropGrantedCalls(granted []passenger) {
	for _, p := range granted {
		if c, isCall := p.(*call); isCall {
			if i := slices.Index(l.calls, c); i >= 0 {
				l.calls = slices.Delete(l.calls, i, i+1)
			}
		}
	}
}

// refuseCalls answers every waiting call. The caller holds e.mu.
func (e *Engine) refuseCalls(err error) {
	for _, l := range e.locks {
		for _, c := range l.calls {
			c.reply(err)
		}
		if len(l.calls) > 0 {
			l.calls = nil
			l.markChanged()
		}
	}
}

// admitCalls grants starts to this node's calls when it is their turn. It
// reports whether no call is left waiting on any node.
func (d *dispatch) admitCalls(open bool) bool {
	tx, q, me := d.tx, d.queue, d.tx.engine.node
	q.Callers = slices.DeleteFunc(q.Callers, func(caller store.NodeID) bool {
		return caller != me && !slices.ContainsFunc(tx.peers, func(n store.Node) bool { return n.ID == caller })
	})
	waiting := d.lock.seen.calls
	for ; open && len(waiting) > 0 && (len(q.Callers) == 0 || q.Callers[0] == me); waiting = waiting[1:] {
		if !d.admitCall(waiting[0]) {
			break
		}
	}
	// A node that was served goes to the back, so that nodes take turns.
	if len(waiting) == 0 || len(d.granted) > 0 {
		q.Callers = slices.DeleteFunc(q.Callers, func(caller store.NodeID) bool { return caller == me })
	}
	if len(waiting) > 0 && len(tx.peers) > 0 && !slices.Contains(q.Callers, me) {
		q.Callers, tx.joined = append(q.Callers, me), true
	}
	if len(q.Callers) > 0 {
		d.yield()
	}
	return len(waiting) == 0 && len(q.Callers) == 0
}

// admitCall reports whether a call was granted. A call may use the slot
// of a job that waits on a gateway, or that job could wait for ever.
func (d *dispatch) admitCall(c *call) bool {
	if d.free()+d.others.Lent+d.lock.seen.load.Lent <= 0 {
		return false
	}
	at, open := d.opens(c.cost)
	if open {
		d.reserve(at, c.cost)
		d.granted = append(d.granted, c)
	}
	return open
}
