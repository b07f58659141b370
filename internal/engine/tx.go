package engine

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// chunk bounds the jobs that one piece of work handles in a tick, so that a
// huge submit or cancel holds up no queue for long.
const chunk = 2000

// Tx is the transaction of one tick.
type Tx struct {
	*store.Tx
	effects
	engine   *Engine
	in       inbox
	draining bool
	// beating is set on about one tick a second.
	beating bool
	// lastBeat is this node's heartbeat as the tick found it.
	lastBeat time.Time
	// peers are the other nodes that have been heard from lately.
	peers []store.Node
	// lost are attempts that the store no longer credits to this node.
	lost map[job.ID]bool
	// cancelling are this node's attempts that have been asked to stop.
	cancelling []job.ID
	dispatches []*dispatch
}

// effects are what a tick has yet to act on. They are plain values and slices
// that only grow, so that a copy undoes an operation that failed.
type effects struct {
	presence
	// touched queues, lines and batches may be able to move on.
	touched      []string
	touchedLines []string
	settling     []job.BatchID
	ended        []job.ID
	endedBatch   bool
	round        Round
	committed    []func()
	// The rest ask for a step of this tick, or for another tick at once.
	profileChanged, stopping, purging, leaving, unfinished bool
}

// AfterCommit calls f once the transaction is on disk, on the writer's
// goroutine. It must not block.
func (tx *Tx) AfterCommit(f func()) { tx.committed = append(tx.committed, f) }

// play is one tick, in order.
func (tx *Tx) play() {
	tx.catchUp()
	tx.runOperations()
	tx.acceptSubmits()
	tx.saveReports()
	tx.replayMoves()
	tx.settleFinished()
	tx.sweepCancels()
	tx.purgeAbandoned()
	tx.conclude()
	tx.openTouchedLines()
	tx.dispatchAll()
	// A dispatch ends the jobs that can never start.
	tx.conclude()
	tx.openTouchedLines()
	tx.publishPresence()
}

func (tx *Tx) runOperations() {
	for _, op := range tx.in.operations {
		if op.err = op.ctx.Err(); op.err != nil {
			continue
		}
		before := tx.effects
		if op.err = tx.Try(func() error { return op.work(tx) }); op.err != nil {
			tx.effects = before
		}
	}
}

func (tx *Tx) touch(queue string) { tx.touched = addOnce(tx.touched, queue) }

// addOnce keeps a run of equal values from growing the list.
func addOnce[T comparable](list []T, value T) []T {
	if len(list) > 0 && list[len(list)-1] == value {
		return list
	}
	return append(list, value)
}

// drain empties a list, and returns its distinct values in order.
func drain[T ~string | ~int64](list *[]T) []T {
	values := *list
	*list = nil
	slices.Sort(values)
	return slices.Compact(values)
}

// apply acts on a tick that has committed.
func (tx *Tx) apply() {
	e, w := tx.engine, &tx.engine.writer
	w.presence, w.polledAt, w.unfinished = tx.presence, tx.Now, tx.unfinished
	if w.connectedAt.IsZero() {
		w.connectedAt = tx.Now
	}
	if tx.beating {
		w.beatAt = tx.Now
		e.renewLease(tx.Now)
	}

	e.mu.Lock()
	for _, a := range tx.in.finished {
		e.forget(a)
	}
	for id := range tx.lost {
		if a := e.attempts[id]; a != nil {
			a.lost = true
			a.stop(errLost)
			e.forget(a)
		}
	}
	for _, d := range tx.dispatches {
		d.apply()
	}
	// What was touched too late for this tick's dispatch is due for the next one's.
	for _, queue := range tx.touched {
		w.alarms[queue] = tx.Now
	}
	for _, id := range tx.cancelling {
		if a := e.attempts[id]; a != nil {
			a.cancelled = true
			a.stop(errCancelled)
		}
	}
	e.notify(tx.ended)
	if announce(&e.changed); tx.endedBatch {
		announce(&e.batchEnded)
	}
	e.mu.Unlock()

	for _, f := range tx.committed {
		f()
	}
}

// forget drops an attempt, unless its job has been claimed again. The caller holds e.mu.
func (e *Engine) forget(a *attempt) {
	if e.attempts[a.record.ID] == a {
		delete(e.attempts, a.record.ID)
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
