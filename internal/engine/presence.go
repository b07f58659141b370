package engine

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// presence is what this node is to the others. Its slices and maps are
// replaced, never changed, so that a failed tick leaves it as it was.
type presence struct {
	profile store.Profile
	// hooks are those that this node can run, by qualified name.
	hooks map[string]*Hook
	// joined is set once the node has anything that would need recovering. An
	// engine that only reads never joins, and so never writes.
	joined bool
}

func (tx *Tx) reprofile(change func(*store.Profile)) {
	change(&tx.profile)
	tx.profileChanged = true
}

// Adopt makes an engine that runs its own work run a batch too.
func (tx *Tx) Adopt(batch job.BatchID) {
	if tx.engine.options.Scope != OwnWork || slices.Contains(tx.profile.Batches, batch) {
		return
	}
	tx.joined = true
	tx.reprofile(func(p *store.Profile) { p.Batches = append(slices.Clip(p.Batches), batch) })
	for _, lane := range tx.Snapshot().BatchLanes(batch) {
		tx.touch(lane.Queue)
	}
}

func (tx *Tx) adoptLane(lane *store.Lane) {
	p := &tx.profile
	if tx.engine.options.Scope != OwnWork || slices.Contains(p.Batches, lane.Batch) || slices.Contains(p.Lanes, lane.ID) {
		return
	}
	tx.joined = true
	tx.reprofile(func(p *store.Profile) { p.Lanes = append(slices.Clip(p.Lanes), lane.ID) })
}

func (tx *Tx) registered() bool {
	return slices.ContainsFunc(tx.Nodes(), func(n store.Node) bool { return n.ID == tx.engine.node })
}

func (tx *Tx) publishPresence() {
	e := tx.engine
	switch {
	case tx.leaving && tx.registered():
		tx.dismiss(e.node)
		tx.joined = false
	case tx.leaving:
		tx.joined = false
	case tx.joined && (tx.profileChanged || !tx.registered()):
		tx.PutNode(e.node, tx.profile)
	}
}

// catchUp learns what happened elsewhere since the last tick.
func (tx *Tx) catchUp() {
	e, w := tx.engine, &tx.engine.writer
	tx.beating = tx.Now.Sub(w.beatAt) >= beatInterval
	unsure := w.connectedAt.IsZero()
	tx.beat(unsure)
	if unsure || tx.Foreign && w.joined && !tx.registered() {
		tx.reconcile()
	}
	if unsure || tx.beating {
		tx.recoverDead()
		tx.reportDifferences()
		tx.purging = true
	}
	w.company = false
	for _, node := range tx.Nodes() {
		if node.ID == e.node {
			continue
		}
		w.company = true
		if tx.Now.Sub(node.Seen) < quietAfter {
			tx.peers = append(tx.peers, node)
		}
	}
	tx.Hint = w.company
	if tx.Foreign {
		tx.stopping = true
		tx.touchAll()
		tx.ended = append(tx.ended, tx.EndedAmong(e.awaited())...)
	}
	for queue, at := range w.alarms {
		if !at.After(tx.Now) {
			tx.touch(queue)
		}
	}
	if tx.beating || tx.Foreign {
		tx.touched = append(tx.touched, e.busyLocks()...)
	}
}

// touchAll looks again at every queue that has jobs to start.
func (tx *Tx) touchAll() {
	if !tx.joined {
		return
	}
	for queue, backlog := range tx.Snapshot().Backlogs() {
		if backlog.Queued > 0 {
			tx.touch(queue)
		}
	}
}

// renewLease arms the fence: a node that cannot reach the database stops its
// attempts at half its lease, which leaves them time to go before any other
// node may start their jobs again.
func (e *Engine) renewLease(renewed time.Time) {
	lease := e.store.Lease()
	if lease == 0 {
		return
	}
	left := renewed.Add(lease / 2).Sub(e.store.Now())
	if e.writer.fence == nil {
		e.writer.fence = time.AfterFunc(left, func() { e.interrupt(errCutOff) })
		return
	}
	e.writer.fence.Reset(left)
}
