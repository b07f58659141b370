package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// Expiry selects what has had its time in the store: that of one project which ended before Cutoff.
type Expiry struct {
	Project string
	Cutoff  time.Time
}

// In the queries below, "ended + 0" keeps the planner from the index of endings.

// cleanedUp holds for an outcome o that is waiting for no clean-up.
const cleanedUp = `(o.follow_up = 0 OR EXISTS (SELECT 1 FROM outcomes f WHERE f.id = o.follow_up)
	OR NOT EXISTS (SELECT 1 FROM jobs f WHERE f.id = o.follow_up))`

func (v *View) expiredBatches(e Expiry, limit int) []job.BatchID {
	return v.column[job.BatchID]("SELECT id FROM batches WHERE ended > 0 AND ended < ? AND project = ? ORDER BY ended LIMIT ?",
		stamp(e.Cutoff), e.Project, limit)
}

// ExpiredJobs lists some expired jobs. A batch's jobs expire with it.
//
// Those that went wrong come first, so that no retry can complete a batch whose
// results have begun to leave, and a cause comes before its clean-up.
func (v *View) ExpiredJobs(e Expiry, limit int) (ids []job.ID) {
	lanes := slices.Concat(
		v.lanesWhere("batch IN ({rows}) ORDER BY id", idRows(v.expiredBatches(e, limit))),
		v.lanesWhere("batch = 0 AND project = ?", e.Project))
	slices.SortStableFunc(lanes, func(a, b Lane) int { return cmp.Compare(a.Depth, b.Depth) })
	cutoff := stamp(e.Cutoff)
	for _, lane := range lanes {
		if lane.Failed+lane.Cancelled > 0 && len(ids) < limit {
			ids = append(ids, v.column[job.ID](`SELECT id FROM outcomes o WHERE lane = ? AND state <> 'succeeded'
				AND id < ? AND ended + 0 < ? AND `+cleanedUp+" LIMIT ?", int64(lane.ID), cutoff, cutoff, limit-len(ids))...)
		}
	}
	for _, lane := range lanes {
		if lane.Succeeded > 0 && len(ids) < limit {
			ids = append(ids, v.column[job.ID](`SELECT id FROM jobs j WHERE lane = ? AND id < ?
				AND (SELECT ended FROM outcomes o WHERE o.id = j.id AND o.state = 'succeeded') < ? ORDER BY id LIMIT ?`,
				int64(lane.ID), cutoff, cutoff, limit-len(ids))...)
		}
	}
	return ids
}

// RemoveJobs deletes expired jobs with all that is kept about them, but for the
// marks of their work. If one has gone or been retried, it does nothing and
// reports false. A batch keeps its totals.
func (tx *Tx) RemoveJobs(e Expiry, ids []job.ID) bool {
	type outcome struct {
		lane  LaneID
		state job.State
		batch job.BatchID
	}
	found := tx.Snapshot().list(func(o *outcome) []any { return []any{integer(&o.lane), (*string)(&o.state), integer(&o.batch)} },
		"SELECT lane, state, (SELECT batch FROM lanes l WHERE l.id = o.lane) FROM outcomes o WHERE id IN ({rows}) AND ended + 0 < ? AND "+cleanedUp,
		idRows(ids), stamp(e.Cutoff))
	var batches []job.BatchID
	for _, o := range found {
		if o.batch != 0 {
			batches = append(batches, o.batch)
		}
	}
	slices.Sort(batches)
	if len(found) < len(ids) || !tx.allExpired(e, slices.Compact(batches)) {
		return false
	}
	for _, o := range found {
		if o.batch == 0 {
			tx.Lane(o.lane).Remove(o.state)
		}
	}
	tx.DeleteJobs(ids)
	tx.send("DELETE FROM idempotency WHERE job IN ({rows})", idRows(ids))
	return true
}

func (v *View) allExpired(e Expiry, batches []job.BatchID) bool {
	return len(batches) == len(v.column[job.BatchID](
		"SELECT id FROM batches WHERE id IN ({rows}) AND ended + 0 BETWEEN 1 AND ?", idRows(batches), stamp(e.Cutoff)))
}

// EmptiedBatches lists some expired batches that have no job left.
func (v *View) EmptiedBatches(e Expiry, limit int) []job.BatchID {
	return v.column[job.BatchID](`SELECT id FROM batches b WHERE id IN ({rows}) AND NOT EXISTS (SELECT 1 FROM lanes l
		WHERE l.batch = b.id AND (SELECT min(id) FROM jobs j WHERE j.lane = l.id) IS NOT NULL)`, idRows(v.expiredBatches(e, limit)))
}

// RemoveBatches deletes emptied batches, or reports false if one has gone.
func (tx *Tx) RemoveBatches(e Expiry, ids []job.BatchID) bool {
	if !tx.allExpired(e, ids) {
		return false
	}
	tx.DeleteBatches(ids...)
	return true
}

// ExpiredAudit lists the oldest expired entries. Here, an empty project means the entries of none.
func (v *View) ExpiredAudit(e Expiry, limit int) []AuditEntry {
	return v.auditWhere("id < ? AND project = ? ORDER BY id LIMIT ?", stamp(e.Cutoff), e.Project, limit)
}

// RemoveAudit deletes entries by their times in nanoseconds, or reports false if one has gone.
func (tx *Tx) RemoveAudit(ids []int64) bool {
	if len(tx.column[int64]("SELECT id FROM audit WHERE id IN ({rows})", idRows(ids))) < len(ids) {
		return false
	}
	tx.send("DELETE FROM audit WHERE id IN ({rows})", idRows(ids))
	return true
}

// WithFiles returns which of some jobs have a log or an artifact.
func (v *View) WithFiles(ids []job.ID) map[job.ID]bool {
	having := map[job.ID]bool{}
	for _, table := range []string{"logs", "artifacts"} {
		for _, id := range v.column[job.ID]("SELECT DISTINCT job FROM "+table+" WHERE job IN ({rows})", idRows(ids)) {
			having[id] = true
		}
	}
	return having
}

// Archivals lists the files of the archive whose rows have gone, and which may not be in their place yet.
func (v *View) Archivals() []string { return v.column[string]("SELECT file FROM archivals") }

// AddArchival notes that a file is now the only copy of its rows.
func (tx *Tx) AddArchival(file string) { tx.send("INSERT INTO archivals VALUES (?)", file) }

// DeleteArchivals forgets files that are in their place.
func (tx *Tx) DeleteArchivals(files []string) {
	tx.send("DELETE FROM archivals WHERE file IN ({rows})", textRows(files))
}
