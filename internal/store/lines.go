package store

import (
	"slices"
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

// DropGaps forgets all of a queue's starts, including those yet to be reported.
func (tx *Tx) DropGaps(queue string) {
	var starting []job.ID
	var id job.ID
	var line string
	tx.scan("SELECT id, line FROM running WHERE starting", nil, []any{integer(&id), &line}, func() bool {
		if QueueOf(line) == queue {
			starting = append(starting, id)
		}
		return true
	})
	tx.send("UPDATE running SET starting = FALSE WHERE id IN ({rows})", idRows(starting))
	tx.exec("DELETE FROM gaps WHERE queue = ?", queue)
}

// Parked is a job that waits in a line.
type Parked struct {
	Line string
	lane LaneID
	id   job.ID
}

// FirstParked returns the first job in each of some lines that has any.
func (v *View) FirstParked(lines []string) []Parked {
	starts := make([]Parked, len(lines))
	for i, line := range lines {
		starts[i].Line = line
	}
	return v.parkedBehind(starts)
}

// parkedBehind returns the job that follows each of some places, by lane and then by id.
func (v *View) parkedBehind(places []Parked) []Parked {
	var table rows
	for _, p := range places {
		table.add(p.Line, int64(p.lane), int64(p.id))
	}
	return v.list(func(p *Parked) []any { return []any{&p.Line, integer(&p.lane), integer(&p.id)} },
		`WITH place (line, lane, id) AS ({rows}) SELECT w.line, w.lane, w.id FROM place CROSS JOIN waiting w WHERE w.id = (
			SELECT n.id FROM waiting n WHERE n.line = place.line AND n.line <> '' AND n.lane >= place.lane
			AND (n.lane > place.lane OR n.id > place.id) ORDER BY n.lane, n.id LIMIT 1)`, table)
}

// Unpark makes as many jobs due as each line has room for, from its first on.
// Each lane gets that many, so that priorities and turns decide which takes the key.
func (tx *Tx) Unpark(firsts []Parked, room func(line string) int) {
	var ids []job.ID
	taken := map[Parked]int{}
	for next := slices.DeleteFunc(firsts, func(p Parked) bool { return room(p.Line) <= 0 }); len(next) > 0; next = tx.parkedBehind(next) {
		for i, p := range next {
			ids = append(ids, p.id)
			tx.Lane(p.lane).Wake(time.Time{})
			nextLane := Parked{Line: p.Line, lane: p.lane + 1}
			if taken[nextLane]++; taken[nextLane] == room(p.Line) {
				next[i] = nextLane
			}
		}
	}
	tx.send("UPDATE waiting SET due = 0, line = '' WHERE id IN ({rows})", idRows(ids))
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
