package store

import (
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// LineOf names the line in which a queue's jobs wait for a key. A job with no key has none.
func LineOf(queue, key string) string {
	if key == "" {
		return ""
	}
	return queue + " " + key
}

// QueueOf is the queue of a line.
func QueueOf(line string) string {
	queue, _, _ := strings.Cut(line, " ")
	return queue
}

// KeyUse is what a key's limits depend on.
type KeyUse struct {
	Running int
	// Starting is set while a start has been granted and not reported.
	Starting  bool
	LastStart time.Time
}

// KeyUses returns the use of each of the lines.
func (v *View) KeyUses(lines []string) map[string]KeyUse {
	uses := make(map[string]KeyUse, len(lines))
	if len(lines) == 0 {
		return uses
	}
	var line string
	var started time.Time
	v.scan("SELECT line, started FROM gaps WHERE line IN ({rows})", []any{textRows(lines)},
		[]any{&line, moment(&started)}, func() bool {
			uses[line] = KeyUse{LastStart: started}
			return true
		})
	var starting bool
	v.scan("SELECT line, starting FROM running WHERE line <> ''", nil, []any{&line, &starting}, func() bool {
		use := uses[line]
		use.Running++
		use.Starting = use.Starting || starting
		uses[line] = use
		return true
	})
	return uses
}

// OpenGap records the start of a running job, from which its key's min_delay counts.
func (tx *Tx) OpenGap(id job.ID, line string, started time.Time) {
	if tx.exec("UPDATE running SET starting = FALSE WHERE id = ? AND starting", int64(id)) > 0 {
		tx.send("INSERT INTO gaps VALUES (?, ?, ?) ON CONFLICT (line) DO UPDATE SET started = excluded.started",
			line, QueueOf(line), stamp(started))
	}
}

// CloseGaps forgets up to limit of a queue's starts made by a time. It returns
// their lines, and the oldest start that is left, or the zero time.
func (tx *Tx) CloseGaps(queue string, by time.Time, limit int) (lines []string, oldest time.Time) {
	var line string
	var started time.Time
	tx.scan("SELECT line, started FROM gaps WHERE queue = ? ORDER BY started LIMIT ?", []any{queue, limit + 1},
		[]any{&line, moment(&started)}, func() bool {
			if started.After(by) || len(lines) == limit {
				oldest = started
				return false
			}
			lines = append(lines, line)
			return true
		})
	tx.send("DELETE FROM gaps WHERE line IN ({rows})", textRows(lines))
	return lines, oldest
}

// Occupied returns the lines in which a job is parked.
func (v *View) Occupied(lines []string) []string {
	return column[string](v, `WITH asked (line) AS ({rows}) SELECT line FROM asked
		WHERE EXISTS (SELECT 1 FROM waiting w WHERE w.line = asked.line AND w.line <> '')`, textRows(lines))
}

// Unpark makes the first n jobs of each lane in a line due. Each lane gets its
// own, so that priorities and turns decide which of them takes the key.
func (tx *Tx) Unpark(line string, n int) {
	for after := LaneID(0); ; {
		first := list(tx.View, func(r *Record) []any { return []any{integer(&r.ID), integer(&r.Lane)} },
			"SELECT id, lane FROM waiting WHERE line = ? AND line <> '' AND lane > ? ORDER BY lane, id LIMIT ?",
			line, int64(after), n)
		if len(first) == 0 {
			return
		}
		after = first[0].Lane
		for _, r := range first {
			if r.Lane == after {
				tx.unpark(r.ID)
			}
		}
	}
}

// UnparkLane makes all of a lane's parked jobs due, to be judged again.
func (tx *Tx) UnparkLane(lane LaneID) {
	if tx.exec("UPDATE waiting SET due = 0, line = '' WHERE lane = ? AND due = ?", int64(lane), stamp(Never())) > 0 {
		tx.Lane(lane).Wake(time.Time{})
	}
}

// unpark makes a job due if it is parked, and returns its lane.
func (tx *Tx) unpark(id job.ID) *Lane {
	var laneID LaneID
	if !tx.one("UPDATE waiting SET due = 0, line = '' WHERE id = ? AND due = ? RETURNING lane",
		[]any{int64(id), stamp(Never())}, integer(&laneID)) {
		return nil
	}
	tx.wrote = true
	lane := tx.Lane(laneID)
	lane.Wake(time.Time{})
	return lane
}
