package store

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// ceilingLeap is how far the ceiling of a growing lane is put above its last job.
const ceilingLeap = job.ID(time.Second)

// savedLane is a lane as the database has it.
type savedLane struct {
	queue string
	LaneState
}

// moved says in which indexes a lane has moved. SQLite rewrites the index of
// each column that a statement sets, changed or not, and a page costs far more
// to commit than a row.
type moved struct{ ceiling, turn bool }

func (m moved) statement() string {
	query := "INSERT INTO lanes (" + laneColumns + `, busy) {rows} ON CONFLICT (id) DO UPDATE SET
		hidden = excluded.hidden, reached = excluded.reached, last_job = excluded.last_job, holes = excluded.holes,
		ready_at = excluded.ready_at, continued = excluded.continued, waiting = excluded.waiting,
		queued = excluded.queued, running = excluded.running, succeeded = excluded.succeeded,
		failed = excluded.failed, cancelled = excluded.cancelled, attempts = excluded.attempts,
		throttled = excluded.throttled, cost = excluded.cost, counts = excluded.counts`
	if m.ceiling {
		query += ", ceiling = excluded.ceiling"
	}
	if m.turn {
		query += ", queue = excluded.queue, turn = excluded.turn, busy = excluded.busy"
	}
	return query
}

func (tx *Tx) saveLanes() {
	changed := map[moved]rows{}
	for _, l := range tx.dirtyLanes {
		l.tidy()
		was := l.saved
		if l.saved = (savedLane{l.Queue, l.LaneState}); l.saved == was {
			continue
		}
		tx.noteContender(l)
		var counts []byte
		if len(l.Counts) > 0 {
			counts = tx.encode(l.Counts)
		}
		busy := l.Open() > 0
		m := moved{ceiling: l.ceiling != was.ceiling, turn: l.Queue != was.queue || l.Turn != was.Turn || busy != (was.Open() > 0)}
		table := changed[m]
		table.add(int64(l.ID), l.Project, l.Hook, string(l.Trigger), l.Queue, int64(l.Rank), int64(l.Batch), l.Root,
			l.Aside, int64(l.Depth), l.Hidden, int64(l.Reached), int64(l.LastJob), l.Holes, stamp(l.ReadyAt), l.Turn,
			l.Continued, l.waiting, l.Queued, l.Running, l.Succeeded, l.Failed, l.Cancelled,
			l.Usage.Attempts, l.Usage.Throttled, l.Usage.Cost, counts, int64(l.ceiling), busy)
		changed[m] = table
	}
	for m, table := range changed {
		tx.send(m.statement(), table)
	}
}

// tidy brings up to date what follows from the rest of a lane.
func (l *Lane) tidy() {
	if l.Queued == 0 {
		l.Reached, l.Holes, l.ReadyAt = l.LastJob, false, Never()
		l.ahead = nil
	} else {
		l.ahead = slices.DeleteFunc(l.ahead, func(r Record) bool { return r.ID <= l.Reached })
	}
	if l.ceiling == 0 {
		l.ceiling = l.LastJob
	} else if l.ceiling < l.LastJob {
		l.ceiling = l.LastJob + ceilingLeap
	}
}
