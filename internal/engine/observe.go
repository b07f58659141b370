package engine

import (
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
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
	// Replies are the ends of starts: attempts and gateway calls alike.
	Replies []Reply
	Endings []Ending
	// Batches have ended, with all their follow-ups. A retry can end one again.
	Batches   []job.Batch
	Holds     []Hold
	Retunings []Retuning
}

// Attempt is an attempt that has ended.
type Attempt struct {
	Lane *store.LaneKey
	Job  job.ID
	// Outcome is as in job.Try. Kind and Error describe a failure.
	Outcome, Kind, Error string
	Took                 time.Duration
}

// Reply is how a provider took one start on a queue.
type Reply struct {
	Queue string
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

// Retuning is a change of the limits in force, by a project file or an operator.
type Retuning struct {
	Queue         string
	Before, After gate.Limits
}

func (r *Round) empty() bool {
	return len(r.Attempts)+len(r.Replies)+len(r.Endings)+len(r.Batches)+len(r.Holds)+len(r.Retunings) == 0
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
		tx.round = Round{}
		for _, observer := range tx.engine.options.Observers {
			observer.Observe(tx, &round)
		}
	}
	if tx.stopping && tx.joined {
		tx.cancelling = tx.CancellingOn(tx.engine.node)
	}
}
