package store

import (
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// untouched holds for a job j that has never left its lane's line. PostgreSQL
// would make a join of EXISTS, and scan a table that it once saw empty.
const untouched = `(SELECT 1 FROM outcomes o WHERE o.id = j.id) IS NULL
	AND (SELECT 1 FROM waiting w WHERE w.id = j.id) IS NULL
	AND (SELECT 1 FROM running r WHERE r.id = j.id) IS NULL`

// Due returns a lane's waiting jobs that have come due, longest due first.
func (tx *Tx) Due(lane *Lane, limit int) []Record {
	if lane.waiting == 0 {
		return nil
	}
	return tx.queued(lane, limit, true, `SELECT j.id, j.traits, j.input, j.origin, w.attempts, w.memo
		FROM waiting w JOIN jobs j ON j.id = w.id WHERE w.lane = ? AND w.due <= ? ORDER BY w.due, w.id LIMIT ?`, stamp(tx.Now))
}

// InLine returns the oldest jobs past a lane's reach.
func (tx *Tx) InLine(lane *Lane, limit int) []Record {
	const query = "SELECT id, traits, input, origin FROM jobs j WHERE lane = ? AND id > ? "
	switch {
	case lane.Reached >= lane.LastJob:
		return nil
	case lane.Holes:
		return tx.queued(lane, limit, false, query+"AND "+untouched+" ORDER BY id LIMIT ?", int64(lane.Reached))
	default:
		return tx.queued(lane, limit, false, query+"ORDER BY id LIMIT ?", int64(lane.Reached))
	}
}

func (tx *Tx) queued(lane *Lane, limit int, waiting bool, query string, bound int64) (records []Record) {
	if limit == 0 {
		return nil
	}
	r := Record{Lane: lane.ID, State: job.Queued, Waiting: waiting}
	targets := []any{integer(&r.ID), decoded(&r.Traits), raw(&r.Input), raw(&r.Origin)}
	if waiting {
		targets = append(targets, integer(&r.Attempts), decoded(&r.Memo))
	} else {
		records = make([]Record, 0, min(int64(limit), lane.Queued))
	}
	tx.scan(query, []any{int64(lane.ID), bound, limit}, targets, func() bool {
		records = append(records, r)
		return true
	})
	return records
}

// FirstDue is when the first of a lane's waiting jobs is due.
func (tx *Tx) FirstDue(lane *Lane) time.Time {
	due := Never()
	if lane.waiting > 0 {
		tx.one("SELECT due FROM waiting WHERE lane = ? ORDER BY due LIMIT 1", []any{int64(lane.ID)}, moment(&due))
	}
	return due
}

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
		table.add(int64(r.ID), int64(r.Lane), stamp(r.Due), r.Line, int64(r.Attempts), optional(tx.View, r.Memo))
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
			full.add(int64(r.ID), int64(r.Lane), int64(r.Attempts), r.Line, gapped && r.Line != "", optional(tx.View, r.Memo))
		}
	}
	const common = "SELECT CAST(? AS BIGINT), CAST(? AS BIGINT), * FROM ({rows}) AS claimed"
	tx.send("INSERT INTO running (node, started, id, lane, attempts) "+common, int64(node), stamp(tx.Now), bare)
	tx.send("INSERT INTO running (node, started, id, lane, attempts, line, starting, memo) "+common,
		int64(node), stamp(tx.Now), full)
}

// SaveMemo stores what a running job has reported so far.
func (tx *Tx) SaveMemo(id job.ID, memo *Memo) {
	tx.send("UPDATE running SET memo = ? WHERE id = ?", optional(tx.View, memo), int64(id))
}

// MarkCancelling stores a request to stop running jobs.
func (tx *Tx) MarkCancelling(ids []job.ID) {
	tx.send("UPDATE running SET cancelling = TRUE WHERE id IN ({rows})", idRows(ids))
}

// Running lists the oldest jobs that are running, on any node, and were claimed by a time.
func (v *View) Running(by time.Time, limit int) []job.ID {
	return column[job.ID](v, "SELECT id FROM running WHERE started <= ? ORDER BY id LIMIT ?", stamp(by), limit)
}

// RunningOn lists the jobs that a node has claimed.
func (v *View) RunningOn(node NodeID) []job.ID {
	return column[job.ID](v, "SELECT id FROM running WHERE node = ?", int64(node))
}

// CancellingOn lists the jobs that a node has been asked to stop.
func (v *View) CancellingOn(node NodeID) []job.ID {
	return column[job.ID](v, "SELECT id FROM running WHERE node = ? AND cancelling", int64(node))
}

// Runs reports whether a node is running one attempt of a job.
func (v *View) Runs(node NodeID, id job.ID, attempt int) bool {
	return v.one("SELECT 1 FROM running WHERE id = ? AND node = ? AND attempts = ?",
		[]any{int64(id), int64(node), attempt}, new(int))
}
