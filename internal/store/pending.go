package store

import (
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// Lift removes the rows that say where unfinished jobs stand. Each must then be
// put somewhere, by Wait, Run or End.
func (tx *Tx) Lift(records []*Record) {
	var waiting, running rows
	for _, r := range records {
		if r.Waiting {
			tx.Lane(r.Lane).waiting--
			waiting.add(int64(r.ID))
		} else if r.State != job.Queued {
			running.add(int64(r.ID))
		}
	}
	tx.send("DELETE FROM waiting WHERE id IN ({rows})", waiting)
	tx.send("DELETE FROM running WHERE id IN ({rows})", running)
}

// Wait stores queued jobs with their due times.
func (tx *Tx) Wait(records []*Record) {
	var table rows
	for _, r := range records {
		lane := tx.Lane(r.Lane)
		lane.waiting++
		lane.Wake(r.Due)
		table.add(int64(r.ID), int64(r.Lane), stamp(r.Due), r.Line, int64(r.Attempts), tx.optional(r.Memo))
	}
	tx.send("INSERT INTO waiting (id, lane, due, line, attempts, memo) {rows}", table)
}

// Run stores jobs as running on a node. With gapped, their keys stay shut until
// each start has been reported by OpenGap.
func (tx *Tx) Run(node NodeID, records []*Record, gapped bool) {
	var bare, full rows
	for _, r := range records {
		if r.Line == "" && r.Memo == nil {
			bare.add(int64(r.ID), int64(r.Lane), int64(r.Attempts))
		} else {
			full.add(int64(r.ID), int64(r.Lane), int64(r.Attempts), r.Line, gapped && r.Line != "", tx.optional(r.Memo))
		}
	}
	const common = "SELECT CAST(? AS BIGINT), CAST(? AS BIGINT), * FROM ({rows}) AS claimed"
	tx.send("INSERT INTO running (node, started, id, lane, attempts) "+common, int64(node), stamp(tx.Now), bare)
	tx.send("INSERT INTO running (node, started, id, lane, attempts, line, starting, memo) "+common,
		int64(node), stamp(tx.Now), full)
}

// SaveMemo stores what a running job has reported so far.
func (tx *Tx) SaveMemo(id job.ID, memo *Memo) {
	tx.send("UPDATE running SET memo = ? WHERE id = ?", tx.optional(memo), int64(id))
}

// MarkCancelling stores a request to stop running jobs.
func (tx *Tx) MarkCancelling(ids []job.ID) {
	tx.send("UPDATE running SET cancelling = TRUE WHERE id IN ({rows})", idRows(ids))
}

// Running lists the oldest jobs that are running, on any node, and were claimed by a time.
func (v *View) Running(by time.Time, limit int) []job.ID {
	return v.column[job.ID]("SELECT id FROM running WHERE started <= ? ORDER BY id LIMIT ?", stamp(by), limit)
}

// RunningOn lists the jobs that a node has claimed.
func (v *View) RunningOn(node NodeID) []job.ID {
	return v.column[job.ID]("SELECT id FROM running WHERE node = ?", int64(node))
}

// CancellingOn lists the jobs that a node has been asked to stop.
func (v *View) CancellingOn(node NodeID) []job.ID {
	return v.column[job.ID]("SELECT id FROM running WHERE node = ? AND cancelling", int64(node))
}

// Runs reports whether a node is running one attempt of a job.
func (v *View) Runs(node NodeID, id job.ID, attempt int) bool {
	return v.one("SELECT 1 FROM running WHERE id = ? AND node = ? AND attempts = ?",
		[]any{int64(id), int64(node), attempt}, new(int))
}
