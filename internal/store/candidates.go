package store

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

const (
	// aheadBytes is shared between the cached lanes, for the jobs that they read ahead.
	aheadBytes, maxAhead = 4 << 20, 128
	// recordBytes is about the size of a Record with no payload.
	recordBytes = 300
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

const selectInLine = "SELECT id, traits, input, origin FROM jobs j WHERE lane = ? AND id > ? "

// InLine returns the oldest jobs past a lane's reach.
func (tx *Tx) InLine(lane *Lane, limit int) []Record {
	switch {
	case lane.Reached >= lane.LastJob:
		return nil
	case lane.Holes:
		return tx.queued(lane, limit, false, selectInLine+"AND "+untouched+" ORDER BY id LIMIT ?", int64(lane.Reached))
	case limit > maxAhead:
		return tx.queued(lane, limit, false, selectInLine+"ORDER BY id LIMIT ?", int64(lane.Reached))
	default:
		tx.readAhead(lane, limit)
		return slices.Clone(lane.ahead[:min(limit, len(lane.ahead))])
	}
}

// readAhead spares most small claims a query. What it keeps stays true while
// the lane has no holes, since a job's row never changes. It reads no more than
// is needed until it has seen how large the lane's jobs are.
func (tx *Tx) readAhead(lane *Lane, needed int) {
	lane.ahead = slices.DeleteFunc(lane.ahead, func(r Record) bool { return r.ID <= lane.Reached })
	read := lane.Reached
	if len(lane.ahead) > 0 {
		read = lane.ahead[len(lane.ahead)-1].ID
	}
	if len(lane.ahead) >= needed || read == lane.LastJob {
		return
	}
	for _, r := range tx.queued(lane, needed+tx.spare(lane)-len(lane.ahead), false, selectInLine+"ORDER BY id LIMIT ?", int64(read)) {
		lane.ahead, lane.largest = append(lane.ahead, r), max(lane.largest, recordBytes+len(r.Input)+len(r.Origin))
	}
	// These may have been larger than any before.
	lane.ahead = slices.Delete(lane.ahead, min(needed+tx.spare(lane), len(lane.ahead)), len(lane.ahead))
}

// spare is how many jobs a lane may keep beyond those that are needed.
func (tx *Tx) spare(lane *Lane) int {
	if lane.largest == 0 {
		return 0
	}
	return min(maxAhead, aheadBytes/len(tx.lanes)/lane.largest)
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
