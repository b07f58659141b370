package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/retry"
)

// sweepWait bounds how long BeforeRecovery holds up a tick.
const sweepWait = 2 * time.Second

// recoverDead takes back the work of nodes whose process has ended or whose lease has run out.
func (tx *Tx) recoverDead() {
	e := tx.engine
	for _, node := range tx.Nodes() {
		if node.ID == e.node || !e.store.Gone(node.ID) && !tx.expired(node) {
			continue
		}
		if err := e.sweepProcesses(); err != nil {
			e.options.Logger.Warn("a dead node's processes are still there, so its jobs wait", "node", node.Name, "error", err)
			return
		}
		tx.dismiss(node.ID)
		tx.AfterCommit(func() { e.options.Logger.Info("recovered the work of a dead node", "node", node.Name) })
	}
}

// expired gives the others time to come back too, after an outage of the database.
func (tx *Tx) expired(node store.Node) bool {
	connectedAt := tx.engine.writer.connectedAt
	return tx.engine.store.Lease() > 0 && tx.Now.Sub(node.Seen) > node.Lease &&
		!connectedAt.IsZero() && tx.Now.Sub(connectedAt) > quietAfter
}

func (e *Engine) sweepProcesses() error {
	if e.options.BeforeRecovery == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), sweepWait)
	defer cancel()
	return e.options.BeforeRecovery(ctx)
}

// dismiss removes a node, and all that it held.
func (tx *Tx) dismiss(node store.NodeID) {
	crash := &retry.Error{
		Verdict: retry.VerdictTransient, Kind: "crash",
		Err: errors.New("the ecluse process that ran this attempt died"),
	}
	var endings []ending
	for _, r := range tx.Records(tx.RunningOn(node), store.WithoutPayload) {
		if r.Line != "" {
			tx.OpenGap(r.ID, r.Line, tx.Now)
		}
		endings = append(endings, ending{record: r, failure: crash, at: tx.Now})
	}
	tx.settle(endings)
	for _, stored := range tx.Snapshot().Queues() {
		if _, loaded := stored.Loads[node]; !loaded && stored.Grant.Node != node && !slices.Contains(stored.Callers, node) {
			continue
		}
		q := tx.Queue(stored.Name)
		delete(q.Loads, node)
		q.Callers = slices.DeleteFunc(q.Callers, func(caller store.NodeID) bool { return caller == node })
		if q.Grant.Node == node {
			chargeGrant(q, earlier(q.Grant.Until, tx.Now))
		}
		tx.touch(q.Name)
	}
	for _, batch := range tx.Unsealed() {
		if batch.Filler == node {
			tx.abandon(batch)
		}
	}
	tx.DeleteNode(node)
}

// chargeGrant counts the starts of a grant that was never accounted for, as
// made at the latest time possible.
func chargeGrant(q *store.Queue, latest time.Time) {
	for _, cost := range q.Grant.Costs {
		q.Gate.Start(q.Limits, latest, cost)
	}
	q.Grant = store.Grant{}
}

// reconcile compares this node's attempts with the store's, after a commit
// whose fate is unknown or after others took the node for dead.
func (tx *Tx) reconcile() {
	e := tx.engine
	stored := tx.Records(tx.RunningOn(e.node), store.WithoutPayload)
	tx.lost = map[job.ID]bool{}
	var neverLaunched []ending
	e.mu.Lock()
	for id := range e.attempts {
		tx.lost[id] = true
	}
	for _, r := range stored {
		if a := e.attempts[r.ID]; a != nil && a.record.Attempts == r.Attempts {
			delete(tx.lost, r.ID)
		} else {
			neverLaunched = append(neverLaunched, ending{record: r, unstarted: true})
		}
	}
	for name := range e.locks {
		tx.touch(name)
	}
	e.mu.Unlock()
	tx.settle(neverLaunched)
	tx.stopping = true
	tx.touchAll()
}

// owns reports whether the store still credits an attempt to this node.
func (tx *Tx) owns(a *attempt) bool { return !a.lost && !tx.lost[a.record.ID] }
