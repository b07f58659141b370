package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// MaxIDs bounds the ids that one cancel or retry names.
const MaxIDs = chunk

// cancelFilter spares clean-ups, which an earlier cancel may have caused, unless they are named.
func cancelFilter(f job.Filter) job.Filter {
	f.NoCleanUps = len(f.IDs) == 0 && f.Hook == "" && f.Trigger == ""
	return f
}

// CountCancel says what cancelling the jobs that match a filter would do.
func CountCancel(v *store.View, f job.Filter) job.Cancellation {
	counts := v.Count(cancelFilter(f))
	return job.Cancellation{
		Removed:  counts[job.Queued],
		Stopping: counts[job.Running] + counts[job.Cancelling],
		Finished: counts[job.Succeeded] + counts[job.Failed] + counts[job.Cancelled],
	}
}

// Cancel stops the jobs that match a filter, for good. Queued jobs past the
// first chunk cannot start, and are ended by the next ticks of any node.
func (tx *Tx) Cancel(f job.Filter) job.Cancellation {
	counts, id := CountCancel(tx.Snapshot(), f), tx.NewID()
	if f = cancelFilter(f); f.Until.IsZero() || f.Until.After(time.Unix(0, id)) {
		f.Until = time.Unix(0, id)
	}
	if counts.Stopping > 0 && (len(f.States) == 0 || slices.Contains(f.States, job.Running)) {
		f.States = []job.State{job.Running}
		tx.MarkCancelling(tx.Select(f, math.MaxInt))
		tx.stopping = true
	}
	if counts.Removed > 0 {
		f.States = []job.State{job.Queued}
		tx.sweep(store.Cancel{ID: id, Filter: f})
	}
	return counts
}

func (tx *Tx) sweepCancels() {
	if cancels := tx.Cancels(); len(cancels) > 0 {
		tx.sweep(cancels[0])
		tx.unfinished = true
	}
}

// sweep ends the newest chunk of what is left of a cancel.
func (tx *Tx) sweep(c store.Cancel) {
	ids := tx.Snapshot().Select(c.Filter, chunk+1)
	if len(ids) > chunk {
		ids = ids[:chunk]
		c.Filter.Until = ids[chunk-1].Created()
		tx.PutCancel(c)
		tx.unfinished = true
	} else {
		tx.DeleteCancel(c.ID)
		tx.touchAll()
	}
	tx.cancelQueued(pointers(tx.Records(ids, store.WithoutPayload)))
}

func (tx *Tx) cancelQueued(records []*store.Record) {
	transitions := make([]transition, len(records))
	for i, r := range records {
		transitions[i] = transition{r, job.Cancel}
	}
	tx.advance(transitions)
}

// AwaitCancels returns once every cancel made so far has ended all its queued jobs.
func (e *Engine) AwaitCancels(ctx context.Context) error {
	var now int64
	return e.Await(ctx, func(v *store.View) (bool, error) {
		// This process's clock may be behind the id of a cancel, which the stored one never is.
		now = cmp.Or(now, v.Clock().UnixNano())
		return !slices.ContainsFunc(v.Cancels(), func(c store.Cancel) bool { return c.ID <= now }), nil
	})
}
