package engine

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// maxSlots bounds one node's attempts on a queue that has no concurrency limit.
	maxSlots = 10_000
	// yieldWait is when to look again after leaving a start to another node.
	yieldWait = 250 * time.Millisecond
)

// dispatch decides, in one tick, what this node may start on one queue.
type dispatch struct {
	tx    *Tx
	queue *store.Queue
	lock  *lock
	// others is the load of the other nodes, and slots the concurrency in force.
	others store.Load
	slots  int
	// plan is the gate as it will be once every granted start is made, the last at planned.
	plan    *gate.State
	planned time.Time
	paced   bool
	granted []passenger
	// deferred counts the jobs that were put aside.
	deferred int
	// contested is set once two lanes of one rank have had jobs due.
	contested bool
	// alarm is when to look at the queue again.
	alarm time.Time
}

func (tx *Tx) dispatchAll() {
	if tx.leaving {
		return
	}
	for _, name := range drain(&tx.touched) {
		tx.engine.mu.Lock()
		d := &dispatch{tx: tx, lock: tx.engine.lockOf(name), planned: tx.Now, alarm: store.Never()}
		tx.engine.mu.Unlock()
		d.queue = tx.Queue(name)
		d.closeGaps()
		d.run()
		tx.dispatches = append(tx.dispatches, d)
	}
}

func (d *dispatch) run() {
	q, me, seen := d.queue, d.tx.engine.node, &d.lock.seen
	if q.Grant.Node != 0 && q.Grant.Node != me && !q.Grant.Until.After(d.tx.Now) {
		chargeGrant(q, q.Grant.Until)
	}
	for node, load := range q.Loads {
		if node != me {
			d.others.Held += load.Held
			d.others.Lent += load.Lent
		}
	}
	if d.slots = q.Gate.Slots(q.Limits); d.slots == 0 {
		d.slots = d.others.Held + maxSlots
	}
	d.plan, d.paced = &q.Gate, q.Gate.Paced(q.Limits)
	if d.paced {
		d.plan = q.Gate.Clone()
		for _, cost := range seen.costs {
			d.reserve(d.plan.Opening(q.Limits, d.planned, cost).At, cost)
		}
	}

	open := !q.Retired && q.Paused == nil
	if open && q.Grant.Node != 0 && q.Grant.Node != me {
		open = false
		d.lookAgain(q.Grant.Until)
	}
	if d.admitCalls(open) && open && !d.tx.draining {
		d.claimJobs()
	}
	d.publish()
}

// free is how many more slots this node may take.
func (d *dispatch) free() int { return d.slots - d.others.Held - d.held() }

func (d *dispatch) held() int { return d.lock.seen.load.Held + len(d.granted) }

// opens reports whether a start of some cost can follow those planned, soon
// enough to be claimed now. If so, it says when.
func (d *dispatch) opens(cost int64) (time.Time, bool) {
	at := d.plan.Opening(d.queue.Limits, d.planned, cost).At
	if claimAt := at.Add(-d.tx.engine.writer.horizon()); claimAt.After(d.tx.Now) {
		d.lookAgain(claimAt)
		return at, false
	}
	return at, true
}

func (d *dispatch) reserve(at time.Time, cost int64) {
	if d.paced {
		d.plan.Start(d.queue.Limits, at, cost)
		d.planned = at
	}
}

func (d *dispatch) lookAgain(at time.Time) { d.alarm = earlier(d.alarm, at) }

func (d *dispatch) yield() { d.lookAgain(d.tx.Now.Add(yieldWait)) }

// publish stores this node's load and grant. Both are whole values, not
// changes, so a commit whose fate is unknown can safely be made again.
func (d *dispatch) publish() {
	q, me, seen := d.queue, d.tx.engine.node, &d.lock.seen
	if load := (store.Load{Held: d.held(), Lent: seen.load.Lent}); load.Held == 0 {
		delete(q.Loads, me)
	} else {
		if q.Loads == nil {
			q.Loads = map[store.NodeID]store.Load{}
		}
		q.Loads[me] = load
		d.tx.joined = true
	}
	if q.Grant.Node != 0 && q.Grant.Node != me {
		return
	}
	was := q.Grant
	q.Grant = store.Grant{}
	if costs := d.costs(); d.paced && len(costs) > 0 {
		q.Grant = store.Grant{Node: me, Costs: costs, Until: d.until()}
		// An unchanged grant is renewed only on a beat, or it would cost a commit on every tick.
		if slices.Equal(costs, was.Costs) && len(d.granted) == 0 && !d.tx.beating {
			q.Grant.Until = was.Until
		}
	}
}

func (d *dispatch) until() time.Time { return d.tx.Now.Add(d.tx.engine.writer.grantLife()) }

func (d *dispatch) costs() []int64 {
	costs := slices.Clone(d.lock.seen.costs)
	for _, p := range d.granted {
		costs = append(costs, p.pass().cost)
	}
	return costs
}

// apply hands the committed grants to the lock. The caller holds Engine.mu.
func (d *dispatch) apply() {
	e, l, q := d.tx.engine, d.lock, d.queue
	switch {
	case d.alarm.Before(store.Never()):
		e.writer.alarms[q.Name] = d.alarm
	default:
		delete(e.writer.alarms, q.Name)
	}
	l.limits, l.state, l.paused = q.Limits, q.Gate.Clone(), q.Paused != nil
	for i := range l.moves {
		l.moves[i].playOn(l.state, l.limits)
	}
	l.slack = max(10*e.writer.horizon(), 50*time.Millisecond)
	switch q.Grant.Node {
	case e.node:
		l.until = q.Grant.Until
	case 0:
		l.until = d.until()
	default:
		l.until = time.Time{}
	}
	for _, p := range d.granted {
		if a, isAttempt := p.(*attempt); isAttempt {
			e.attempts[a.record.ID] = a
		}
	}
	l.dropGrantedCalls(d.granted)
	l.load.Held += len(d.granted)
	l.granted = append(l.granted, d.granted...)
	l.seen = sighting{load: store.Load{Held: d.held(), Lent: l.seen.load.Lent}, costs: d.costs(), calls: l.waitingCalls()}
	l.advance()
}
