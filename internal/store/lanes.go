package store

import (
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// LaneID names a lane. It is less than the id of each of the lane's jobs.
type LaneID int64

// LaneKey is what the jobs of a lane have in common.
type LaneKey struct {
	Project, Hook string
	Trigger       job.Trigger
	// Queue is qualified.
	Queue string
	// Rank orders the lanes of a queue, highest first.
	Rank  int
	Batch job.BatchID
	// Root is the hook whose `then` waits for these jobs: their own, or the one
	// that they were spawned under.
	Root string
	// Aside is set for follow-ups, which a batch counts apart.
	Aside bool
	// Depth counts the follow-ups and spawns that led here.
	Depth int
}

// HookName is the qualified name of the lane's hook.
func (k *LaneKey) HookName() string { return Qualify(k.Project, k.Hook) }

// BackfillRank is added to the priority of a backfill's jobs, to put them below all others.
const BackfillRank = -10 * job.MaxPriority

// Priority is the part of the rank that the caller chose.
func (k *LaneKey) Priority() int {
	if k.Rank < -job.MaxPriority {
		return k.Rank - BackfillRank
	}
	return k.Rank
}

// Lane is a line of like jobs, oldest first, with their totals.
type Lane struct {
	ID LaneID
	LaneKey
	LaneState
	// Counts change only together with the tally.
	Counts job.Counts
	// saved is the lane as the database has it, to spare a needless write.
	saved savedLane
	dirty bool
	// ahead are jobs that have been read from the front of its line, and largest the size of any so far.
	ahead   []Record
	largest int
}

// LaneState is where a lane stands.
type LaneState struct {
	// Hidden is set until the lane's batch counts.
	Hidden bool
	// Reached is the last job taken from the line. Those after it, up to
	// LastJob, are queued and untouched, unless Holes is set.
	Reached, LastJob job.ID
	Holes            bool
	// ceiling is at least LastJob. It rises in leaps.
	ceiling job.ID
	// waiting counts its rows in the table of that name.
	waiting int64
	// ReadyAt is no later than the first time at which one of its jobs is due.
	ReadyAt time.Time
	// Turn is when the lane was last served.
	Turn int64
	// Continued is set once the `then` of its root has been queued.
	Continued bool
	job.Tally
	Usage job.Usage
}

// Wake notes that one of the lane's jobs is due at a time.
func (l *LaneState) Wake(due time.Time) {
	if due.Before(l.ReadyAt) {
		l.ReadyAt = due
	}
}

const laneColumns = `id, project, hook, "trigger", queue, rank, batch, root, aside, depth, hidden, reached, last_job,
	holes, ready_at, turn, continued, waiting, queued, running, succeeded, failed, cancelled,
	attempts, throttled, cost, counts, ceiling`

const selectLanes = "SELECT " + laneColumns + ", queued + running + succeeded + failed + cancelled FROM lanes "

func (l *Lane) fields() []any {
	return []any{
		integer(&l.ID), &l.Project, &l.Hook, (*string)(&l.Trigger), &l.Queue, integer(&l.Rank), integer(&l.Batch),
		&l.Root, &l.Aside, integer(&l.Depth), &l.Hidden, integer(&l.Reached), integer(&l.LastJob), &l.Holes,
		moment(&l.ReadyAt), &l.Turn, &l.Continued, &l.waiting, &l.Queued, &l.Running, &l.Succeeded, &l.Failed, &l.Cancelled,
		&l.Usage.Attempts, &l.Usage.Throttled, &l.Usage.Cost, decoded(&l.Counts), integer(&l.ceiling), &l.Total,
	}
}

func (v *View) lanesWhere(condition string, args ...any) []Lane {
	return v.list((*Lane).fields, selectLanes+"WHERE "+condition, args...)
}

// BatchLanes lists the lanes of a batch, oldest first.
func (v *View) BatchLanes(batch job.BatchID) []Lane {
	return v.lanesWhere("batch = ? ORDER BY id", batch)
}

// OpenLanes lists the lanes of a queue that have unfinished jobs.
func (v *View) OpenLanes(queue string) []Lane {
	return v.lanesWhere("queue = ? AND busy", queue)
}

// OpenProjectLanes lists the lanes of a project that have unfinished jobs.
func (v *View) OpenProjectLanes(project string) []Lane {
	return v.lanesWhere("busy AND project = ? ORDER BY queue", project)
}

// Backlogs counts the unfinished jobs of each queue that has any.
func (v *View) Backlogs() map[string]job.Tally { return v.backlogsBy("queue") }

func (v *View) backlogsBy(group string) map[string]job.Tally {
	backlogs := map[string]job.Tally{}
	var name string
	var tally job.Tally
	v.scan("SELECT "+group+", sum(queued), sum(running) FROM lanes WHERE busy AND NOT hidden GROUP BY 1",
		nil, []any{&name, &tally.Queued, &tally.Running}, func() bool {
			backlogs[name] = tally
			return true
		})
	return backlogs
}
