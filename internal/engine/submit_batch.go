package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// Submission asks for a batch.
type Submission struct {
	Project string
	Trigger job.Trigger
	Title   string
	// Force queues the jobs whose Once is done or in hand.
	Force bool
	// Jobs is read once. An error from it abandons the batch, and is returned.
	Jobs iter.Seq2[job.Spec, error]
	// Seal runs in the transaction that makes the batch count. An error from it
	// abandons the batch. It is given zero for a batch that DropEmpty dropped.
	Seal func(tx *Tx, batch job.BatchID) error
	// DropEmpty leaves no batch behind when no job was queued.
	DropEmpty bool
}

// Receipt is what became of a submission.
type Receipt struct {
	Batch job.Batch
	// Skipped counts, by hook, the jobs whose Once was done or in hand.
	Skipped map[string]int64
	// Holders are earlier, unfinished batches that hold skipped work, or jobs
	// that these must run after. An engine that runs its own work runs them too.
	Holders []job.BatchID
}

// SubmitBatch queues all of a submission's jobs or none. They are stored in
// chunks, hidden until the last, so that memory stays flat and no queue stalls.
func (e *Engine) SubmitBatch(ctx context.Context, s Submission) (Receipt, error) {
	f := newFilling(s)
	// Each chunk is stored while the next is drafted.
	var storing errgroup.Group
	err := f.inChunks(func(drafts []draft, last bool) error {
		if err := storing.Wait(); err != nil {
			return err
		}
		storing.Go(func() error { return e.addChunk(ctx, f, drafts, last) })
		return nil
	})
	if err = cmp.Or(err, storing.Wait()); err != nil {
		// On a closed engine this is left to recovery.
		_ = e.request(func(in *inbox) { in.abandoned = append(in.abandoned, f.row.ID) })
		return Receipt{}, err
	}
	return f.receipt, nil
}

func (e *Engine) addChunk(ctx context.Context, f *filling, drafts []draft, last bool) error {
	for {
		err := e.Do(ctx, func(tx *Tx) error { return f.add(tx, drafts, last) })
		if !errors.Is(err, errMarksBusy) && !errors.Is(err, errCancelling) {
			return err
		}
		time.Sleep(retryInterval)
	}
}

// Submit is SubmitBatch for a few jobs, within a transaction. After an error
// the transaction holds part of the batch, so the operation must return it.
func (tx *Tx) Submit(s Submission) (Receipt, error) {
	f := newFilling(s)
	err := f.inChunks(func(drafts []draft, last bool) error { return f.add(tx, drafts, last) })
	return f.receipt, err
}

// Taken reports which of some Once names a hook has done or has in hand.
func (e *Engine) Taken(ctx context.Context, project, hook string, once []string) (map[string]bool, error) {
	return e.store.Get(ctx, func(v *store.View) map[string]bool {
		taken := map[string]bool{}
		for work := range v.Marks(store.Qualify(project, hook), once) {
			taken[work] = true
		}
		return taken
	})
}

// Specs makes a submission's Jobs from a list.
func Specs(specs ...job.Spec) iter.Seq2[job.Spec, error] {
	return func(yield func(job.Spec, error) bool) {
		for _, spec := range specs {
			if !yield(spec, nil) {
				return
			}
		}
	}
}
