package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/retry"
)

const maxErrorBytes = 4000

// ending is how an attempt went.
type ending struct {
	// record carries the attempt's start, memo and result.
	record  store.Record
	at      time.Time
	failure *retry.Error
	// An unstarted attempt never was one. An interrupted one was stopped from outside.
	unstarted, interrupted bool
	spawns                 []draft
	spent                  int64
}

// transition is a step for a job to take.
type transition struct {
	*store.Record
	step job.Step
}

func (tx *Tx) settleFinished() {
	if tx.stopping && tx.joined {
		tx.cancelling = tx.CancellingOn(tx.engine.node)
		slices.Sort(tx.cancelling)
	}
	endings := make([]ending, 0, len(tx.in.finished))
	for _, a := range tx.in.finished {
		if !tx.owns(a) {
			continue
		}
		end := a.ending
		if _, asked := slices.BinarySearch(tx.cancelling, a.record.ID); asked || a.cancelled {
			end.record.State = end.record.State.After(job.Cancel)
		}
		endings = append(endings, end)
	}
	tx.stopping = false
	tx.settle(endings)
}

// settle gives each attempt its verdict, and moves its job on.
func (tx *Tx) settle(endings []ending) {
	transitions := make([]transition, len(endings))
	var tries []store.FailedTry
	for i := range endings {
		end := &endings[i]
		r := &end.record
		if end.unstarted {
			r.Attempts--
			r.Due, transitions[i] = time.Time{}, transition{r, job.Requeue}
			continue
		}
		lane := tx.Lane(r.Lane)
		if end.failure == nil && len(end.spawns) > 0 {
			end.failure = retry.Judge(tx.spawn(lane, r, end.spawns))
		}
		step := job.Succeed
		if end.failure != nil {
			step = tx.judge(lane, end)
			tries = append(tries, store.FailedTry{
				Job: r.ID, Number: r.Attempts, StartedAt: r.Started, EndedAt: end.at, Outcome: end.outcome(), Error: r.Memo.Error,
			})
		} else if r.Memo != nil {
			r.Memo = &store.Memo{Progress: r.Memo.Progress, Counts: r.Memo.Counts, Place: r.Memo.Place}
		}
		transitions[i] = transition{r, step}
		tx.account(lane, end)
	}
	tx.AddTries(tries)
	tx.advance(transitions)
}

func (end *ending) outcome() string {
	switch {
	case end.failure == nil:
		return string(job.Succeeded)
	case end.interrupted && end.record.State == job.Cancelling:
		return string(job.Cancelled)
	case end.interrupted:
		return job.Interrupted
	default:
		return string(end.failure.Verdict)
	}
}

// judge notes a failure in the job's memo, and decides whether it is tried again, and when.
func (tx *Tx) judge(lane *store.Lane, end *ending) job.Step {
	r := &end.record
	memo := r.Remembered()
	memo.Error, memo.ErrorKind = clip(end.failure.Error(), maxErrorBytes), clip(end.failure.Kind, maxNameBytes)
	if end.outcome() == string(job.Cancelled) {
		memo.Error, memo.ErrorKind = "", ""
	}
	r.Memo, r.Result = &memo, nil
	policy := retry.Default()
	if hook, declared := tx.Hooks()[lane.HookName()]; declared {
		policy = hook.Retry
	}
	// An interruption uses up no attempt, but `attempts: 1` means at most once.
	wait, again := time.Duration(0), policy.Attempts > 1
	if !end.interrupted {
		wait, again = memo.History.Next(policy, end.failure, end.at)
	}
	if !again {
		return job.Fail
	}
	r.Due = end.at.Add(wait)
	return job.Requeue
}

func (tx *Tx) account(lane *store.Lane, end *ending) {
	lane.Usage.Attempts++
	lane.Usage.Cost += end.spent
	attempt := Attempt{Lane: &lane.LaneKey, Job: end.record.ID, Outcome: end.outcome(), Took: end.at.Sub(end.record.Started)}
	if end.failure != nil {
		attempt.Kind, attempt.Error = end.record.Memo.ErrorKind, end.record.Memo.Error
		if end.failure.Verdict == retry.VerdictThrottled {
			lane.Usage.Throttled++
		}
	}
	tx.round.Attempts = append(tx.round.Attempts, attempt)
}

// advance moves unfinished jobs to waiting or to their ending, with all that follows from it.
func (tx *Tx) advance(transitions []transition) {
	if len(transitions) == 0 {
		return
	}
	records := make([]*store.Record, len(transitions))
	for i, t := range transitions {
		records[i] = t.Record
	}
	tx.Lift(records)
	var waiting, ended []*store.Record
	for _, t := range transitions {
		r, lane := t.Record, tx.Lane(t.Lane)
		lane.Move(r.State, r.State.After(t.step))
		if r.Key != "" {
			// A running job holds its key on the queue where it started, wherever its lane is now.
			tx.touchedLines = append(tx.touchedLines, cmp.Or(r.Line, store.LineOf(lane.Queue, r.Key)))
		}
		tx.touch(lane.Queue)
		if r.State, r.Line = r.State.After(t.step), ""; !r.State.Ended() {
			waiting = append(waiting, r)
			continue
		}
		r.Ended = tx.Now
		lane.Holes = lane.Holes || r.ID > lane.Reached
		lane.Counts = addCounts(lane.Counts, r.Remembered().Counts)
		if lane.Batch != 0 && lane.Open() == 0 {
			tx.settling = addOnce(tx.settling, lane.Batch)
		}
		ended, tx.ended = append(ended, r), append(tx.ended, r.ID)
		tx.round.Endings = append(tx.round.Endings, Ending{Lane: &lane.LaneKey, Record: r})
	}
	tx.Wait(waiting)
	tx.End(ended)
	tx.letGo(ended)
	tx.cleanUp(ended)
}

// letGo settles the marks of ended jobs, and lets the next job of each chain go.
func (tx *Tx) letGo(ended []*store.Record) {
	tx.Mark(ended)
	for _, lane := range tx.Unchain(ended) {
		tx.touch(lane.Queue)
	}
}
