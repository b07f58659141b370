package engine

import "time"

// A tick that fails may yet have committed, with only its answer lost. Its
// endings are checked against their rows, but a log would be appended twice,
// and a refund made twice. So a tick that stores those also beats, and the
// node's last heartbeat then says whether it did commit.

// doubt is the time of the first failed tick that held a fact, or zero.
type doubt struct{ since time.Time }

func (d *doubt) raise(at time.Time) {
	if d.since.IsZero() {
		d.since = at
	}
}

// doubt marks the facts of a failed tick.
func (in *inbox) doubt(at time.Time) {
	for i := range in.notes {
		in.notes[i].raise(at)
	}
	for _, l := range in.locks {
		for i := range l.seen.moves {
			l.seen.moves[i].raise(at)
		}
	}
}

// has reports whether a fact was stored by a tick that seemed to fail.
func (tx *Tx) has(d doubt) bool { return !d.since.IsZero() && !d.since.After(tx.lastBeat) }

// beat tells the others that this node lives, and reads their heartbeats about once a second.
func (tx *Tx) beat(unsure bool) {
	e, w := tx.engine, &tx.engine.writer
	if unsure || tx.beating {
		tx.RereadNodes()
	}
	for _, node := range tx.Nodes() {
		if node.ID == e.node {
			tx.lastBeat = node.Seen
		}
	}
	networked := e.store.Lease() > 0
	if w.joined && (tx.beating && (w.company || networked) || networked && len(tx.in.notes)+len(tx.in.locks) > 0) {
		tx.Beat(e.node)
	}
}
