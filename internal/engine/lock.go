package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/pause"
	"github.com/ecluse/ecluse/internal/store"
)

// lock is this node's side of a queue: the chamber, as on a canal, in which
// granted starts wait for their exact moment. The store says which starts may be
// made soon; the lock spaces them from the real ones, and obeys a pause that has
// not been stored yet. Engine.mu guards it, but for launched and seen.
type lock struct {
	engine *Engine
	queue  string
	limits gate.Limits
	// state is the stored gate, with moves played on top.
	state *gate.State
	moves []move
	// granted starts must be made by until, each within slack of the one before.
	granted []passenger
	until   time.Time
	slack   time.Duration
	paused  bool
	// busy is set while the first of granted is waiting or starting.
	busy    bool
	load    store.Load
	calls   []*call
	changed bool
	// launched is when an action last got past Engine.mu, in the store's nanoseconds.
	launched atomic.Int64
	// seen is the lock as the writer last looked at it.
	seen sighting
}

type sighting struct {
	load  store.Load
	moves []move
	costs []int64
	calls []*call
}

// passenger is a granted start: an attempt or a gateway call.
type passenger interface {
	pass() *ticket
	// wanted reports whether it should still start.
	wanted() bool
	// launch makes the start, on a goroutine of its own. It calls lock.started.
	launch()
	// handBack gives up without starting. The caller holds Engine.mu.
	handBack()
}

// ticket is a passenger's place in a lock.
type ticket struct {
	lock *lock
	cost int64
	// startedAt is when the gate counted the start, or zero.
	startedAt time.Time
}

func (t *ticket) pass() *ticket { return t }

// move is a start, or with reply its end, that the store has yet to hear of.
type move struct {
	at    time.Time
	cost  int64
	reply *gate.Reply
	doubt
}

func (m *move) playOn(state *gate.State, limits gate.Limits) {
	if m.reply == nil {
		state.Start(limits, m.at, m.cost)
	} else {
		state.Settle(limits, m.at, *m.reply)
	}
}

// lockOf returns a queue's lock. The caller holds e.mu.
func (e *Engine) lockOf(queue string) *lock {
	l := e.locks[queue]
	if l == nil {
		l = &lock{engine: e, queue: queue, state: &gate.State{}}
		e.locks[queue] = l
	}
	return l
}

// busyLocks lists the queues in which a start is granted or a call is waiting.
func (e *Engine) busyLocks() (queues []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for queue, l := range e.locks {
		if len(l.granted)+len(l.calls) > 0 {
			queues = append(queues, queue)
		}
	}
	return queues
}

func (l *lock) markChanged() {
	if !l.changed {
		l.changed = true
		l.engine.inbox.locks = append(l.engine.inbox.locks, l)
	}
}

func (l *lock) look() {
	l.seen = sighting{load: l.load, moves: l.moves, calls: l.waitingCalls()}
	for _, p := range l.granted {
		l.seen.costs = append(l.seen.costs, p.pass().cost)
	}
	l.moves, l.changed = nil, false
}

func (l *lock) record(m move) {
	m.playOn(l.state, l.limits)
	l.moves = append(l.moves, m)
	l.markChanged()
}

// advance lets through what may go now, and sends the next to wait its turn.
// The caller holds Engine.mu.
func (l *lock) advance() {
	now := l.engine.store.Now()
	for len(l.granted) > 0 && !l.busy {
		p := l.granted[0]
		wait, cleared := l.clearance(p, now)
		switch {
		case !cleared:
			l.turnAway()
		case wait > 0 || l.state.Paced(l.limits):
			l.busy = true
			l.engine.crew.assign(func() { l.approach(p) })
		default:
			l.admit(now)
			l.engine.crew.assign(p.launch)
		}
	}
}

// clearance is how long a passenger must wait, unless it should go back to the store.
func (l *lock) clearance(p passenger, now time.Time) (wait time.Duration, cleared bool) {
	l.state.Launched(time.Unix(0, l.launched.Load()))
	at := l.state.Opening(l.limits, now, p.pass().cost).At
	wait = at.Sub(now)
	return wait, p.wanted() && !l.paused && wait <= l.slack && at.Before(l.until) && l.engine.failure == nil
}

// approach waits on the goroutine that will make the start, so that no
// scheduling comes between the moment and the start.
func (l *lock) approach(p passenger) {
	e := l.engine
	for {
		e.mu.Lock()
		wait, cleared := l.clearance(p, e.store.Now())
		if !cleared {
			l.turnAway()
			l.busy = false
			l.advance()
		}
		e.mu.Unlock()
		if !cleared {
			return
		}
		if wait <= 0 {
			p.launch()
			return
		}
		_ = pause.Until(context.Background(), time.Now().Add(wait)) // It fails only with its context.
	}
}

// admit counts the start of the first passenger.
func (l *lock) admit(now time.Time) {
	t := l.pop().pass()
	t.startedAt = now
	l.record(move{at: now, cost: t.cost})
}

func (l *lock) turnAway() {
	l.pop().handBack()
	l.vacate()
}

func (l *lock) pop() passenger {
	p := l.granted[0]
	l.granted[0], l.granted = nil, l.granted[1:]
	return p
}

// started counts a passenger's start, unless that was done at its launch.
func (l *lock) started(t *ticket) {
	if !t.startedAt.IsZero() {
		return
	}
	l.admit(l.engine.store.Now())
	l.busy = false
	l.advance()
	l.engine.nudge()
}

// ended tells the gate how a start went, and frees its slot.
func (l *lock) ended(t *ticket, reply *gate.Reply, now time.Time) {
	reply.Started, reply.Reserved = t.startedAt, t.cost
	l.record(move{at: now, reply: reply})
	l.vacate()
}

func (l *lock) vacate() {
	l.load.Held--
	l.markChanged()
	l.engine.nudge()
}

// replayMoves tells the stored gates what the locks have seen.
func (tx *Tx) replayMoves() {
	for _, l := range tx.in.locks {
		q := tx.Queue(l.queue)
		held := q.Gate.Held()
		for i := range l.seen.moves {
			m := &l.seen.moves[i]
			if tx.has(m.doubt) {
				continue
			}
			m.playOn(&q.Gate, q.Limits)
			if m.reply == nil {
				tx.round.Starts = append(tx.round.Starts, Start{Queue: l.queue, At: m.at})
			} else {
				tx.round.Replies = append(tx.round.Replies, Reply{Queue: l.queue, Took: m.at.Sub(m.reply.Started), Reply: m.reply})
			}
		}
		tx.noteHold(q, held)
		tx.touch(l.queue)
	}
}
