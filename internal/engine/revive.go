package engine

import (
	"context"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// Revivable narrows a filter to failed jobs, and to cancelled ones when it
// names their ids or that state. It reports false when nothing is left.
func Revivable(f job.Filter) (job.Filter, bool) {
	switch {
	case len(f.States) > 0:
		f.States = slices.DeleteFunc(slices.Clone(f.States), func(s job.State) bool { return !s.Ended() || s == job.Succeeded })
	case len(f.IDs) > 0:
		f.States = []job.State{job.Failed, job.Cancelled}
	default:
		f.States = []job.State{job.Failed}
	}
	return f, len(f.States) > 0
}

// Revive queues again the jobs that a Revivable filter matches, each under its
// id and with its attempts renewed. A job whose clean-up has not ended is left alone.
// Unless it is a dry run, done is called in the transaction of the last chunk.
func (e *Engine) Revive(
	ctx context.Context, f job.Filter, dryRun bool, done func(*Tx, job.Revival) error,
) (revival job.Revival, err error) {
	// A large cancel selects by id, and would take back what is queued ahead of its sweep.
	if err := e.AwaitCancels(ctx); err != nil {
		return revival, err
	}
	revival.At = e.store.Now()
	chunks, err := e.store.Get(ctx, func(v *store.View) [][]job.ID { return selectChunks(v, f) })
	// The oldest go first, since each takes its place at the end of its chain.
	for i := len(chunks) - 1; i >= 0 && err == nil; i-- {
		err = e.Do(ctx, func(tx *Tx) error {
			// Some may have been retried or archived since they were listed.
			matching := slices.DeleteFunc(tx.Records(chunks[i], store.WithoutPayload), func(r store.Record) bool {
				return !slices.Contains(f.States, r.State)
			})
			records := tx.cleanedUp(matching)
			revival.Retried += int64(len(records))
			revival.CleaningUp += int64(len(matching) - len(records))
			if dryRun {
				return nil
			}
			slices.Reverse(records)
			if tx.revive(pointers(records), &revival); i > 0 {
				return nil
			}
			return done(tx, revival)
		})
	}
	return revival, err
}

// selectChunks lists the jobs that match a filter, newest first, in one chunk or more.
func selectChunks(v *store.View, f job.Filter) (chunks [][]job.ID) {
	for {
		ids := v.Select(f, chunk)
		if chunks = append(chunks, ids); len(ids) < chunk {
			return chunks
		}
		f.Until = ids[chunk-1].Created()
	}
}

func (tx *Tx) cleanedUp(records []store.Record) []store.Record {
	var followUps []job.ID
	for _, r := range records {
		if r.FollowUp != 0 {
			followUps = append(followUps, r.FollowUp)
		}
	}
	pending := map[job.ID]bool{}
	for _, r := range tx.Records(followUps, store.WithoutPayload) {
		pending[r.ID] = !r.State.Ended()
	}
	return slices.DeleteFunc(records, func(r store.Record) bool { return pending[r.FollowUp] })
}

func (tx *Tx) revive(records []*store.Record, revival *job.Revival) {
	var ids []job.ID
	var batches []job.BatchID
	for _, r := range records {
		lane, memo := tx.Lane(r.Lane), r.Remembered()
		lane.Move(r.State, r.State.After(job.Revive))
		for name, n := range memo.Counts {
			lane.Counts = addCounts(lane.Counts, job.Counts{name: -n})
		}
		lane.Queue = tx.home(lane)
		r.State, r.Due = r.State.After(job.Revive), time.Time{}
		if r.Attempts == 0 {
			r.Due = r.RunAt
		}
		r.Memo = &store.Memo{Checkpoint: memo.Checkpoint, Kept: memo.Kept, Place: tx.NewID()}
		ids = append(ids, r.ID)
		if lane.Batch != 0 {
			batches = addOnce(batches, lane.Batch)
		} else {
			tx.adoptLane(lane)
			revival.Jobs = append(revival.Jobs, r.ID)
		}
		tx.touch(lane.Queue)
	}
	tx.Reopen(ids)
	tx.Wait(records)
	tx.Chain(records)
	tx.Mark(records)
	for _, id := range drain(&batches) {
		row := tx.BatchRow(id)
		row.State, row.Ended = "", time.Time{}
		tx.PutBatch(row)
		tx.Adopt(id)
		if at, listed := slices.BinarySearch(revival.Batches, id); !listed {
			revival.Batches = slices.Insert(revival.Batches, at, id)
		}
	}
}
