package engine

import (
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// Observer hears of what happens, inside the transaction that stores it, on
// whichever node that is. What it writes or submits is stored with it. The
// transaction may yet fail, so memory is changed only through AfterCommit.
type Observer interface {
	Observe(tx *Tx, round *Round)
}

// Round is what has happened since observers were last told. It is theirs to read only.
type Round struct {
	Attempts []Attempt
	// Starts are attempts and gateway calls alike, and Replies their ends.
	Starts  []Start
	Replies []Reply
	Endings []Ending
	// Batches have ended, with all their follow-ups. A retry can end one again.
	Batches []job.Batch
	Holds   []Hold
	// Changes are what operators and project definitions did.
	Changes []store.AuditEntry
}

// KindTimeout is the Kind of an attempt that ran into its timeout.
const KindTimeout = "timeout"

// Attempt is an attempt that has ended.
type Attempt struct {
	Lane *store.LaneKey
	Job  job.ID
	// Outcome is as in job.Try. Kind and Error describe a failure.
	Outcome, Kind, Error string
	Took                 time.Duration
}

// Start is a start that was made on a queue.
type Start struct {
	Queue string
	At    time.Time
}

// Reply is how a provider took one start on a queue.
type Reply struct {
	Queue string
	Took  time.Duration
	*gate.Reply
}

// Ending is a job that has ended. Its record may lack its payload.
type Ending struct {
	Lane *store.LaneKey
	*store.Record
}

// Hold says that a queue has begun, or ceased, to hold.
type Hold struct {
	Queue string
	gate.Status
}

// NoteChange tells observers of something that an operator did.
func (tx *Tx) NoteChange(change store.AuditEntry) {
	tx.round.Changes = append(tx.round.Changes, change)
}

// NoteRedefinition tells observers what a project's new definition changed in a
// queue or hook, unless that is nothing.
func (tx *Tx) NoteRedefinition(action, project, subject, detail string) {
	if detail != "" {
		tx.NoteChange(store.AuditEntry{
			By: service.ByFile, At: tx.Now, Project: project, Action: action, Subject: subject, Detail: detail,
		})
	}
}

func (r *Round) empty() bool {
	return len(r.Attempts)+len(r.Replies)+len(r.Endings)+len(r.Batches)+len(r.Holds)+len(r.Starts)+len(r.Changes) == 0
}

func (tx *Tx) noteHold(q *store.Queue, wasHeld bool) {
	if q.Gate.Held() != wasHeld {
		tx.round.Holds = append(tx.round.Holds, Hold{Queue: q.Name, Status: q.Gate.Status(q.Limits, tx.Now)})
	}
	if q.Gate.Held() && !wasHeld {
		tx.divertAlerts(q.Name)
	}
}

// conclude ends batches and tells the observers, until neither leads to more.
func (tx *Tx) conclude() {
	for (len(tx.settling) > 0 || !tx.round.empty()) && tx.Err() == nil {
		for _, batch := range drain(&tx.settling) {
			tx.settleBatch(batch)
		}
		round := tx.round
		tx.round, tx.endedBatch = Round{}, tx.endedBatch || len(round.Batches) > 0
		for _, observer := range tx.engine.options.Observers {
			observer.Observe(tx, &round)
		}
	}
	if tx.stopping && tx.joined {
		tx.cancelling = tx.CancellingOn(tx.engine.node)
	}
}
