package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

// chunkBytes bounds the payloads of one chunk.
const chunkBytes = 4 << 20

// errMarksBusy makes batches that mark work fill one at a time in a project.
// Otherwise one could skip work held by another that is then abandoned.
var errMarksBusy = errors.New("another batch of this project is being planned")

// errCancelling holds back a batch that was begun before a large cancel, which
// selects by id and would take the part of it that it has yet to reach.
var errCancelling = errors.New("a cancel is being carried out")

// filling is a batch on its way into the store.
type filling struct {
	Submission
	row     store.BatchRow
	queued  int
	chains  map[string]bool
	receipt Receipt
}

func newFilling(s Submission) *filling {
	return &filling{Submission: s, chains: map[string]bool{}, receipt: Receipt{Skipped: map[string]int64{}}}
}

func (f *filling) inChunks(add func(drafts []draft, last bool) error) error {
	var drafts []draft
	count, size := 0, 0
	for spec, err := range f.Jobs {
		if err != nil {
			return err
		}
		if count++; count > job.MaxBatchJobs {
			return problem.New(problem.TooLarge, "a batch holds at most %d jobs: split it", job.MaxBatchJobs)
		}
		d, err := newDraft(f.Project, spec)
		if err != nil {
			return fmt.Errorf("job %d: %w", count, err)
		}
		if len(drafts) == chunk || size > chunkBytes {
			if err := add(drafts, false); err != nil {
				return err
			}
			drafts, size = make([]draft, 0, len(drafts)), 0
		}
		drafts, size = append(drafts, d), size+len(d.record.Input)+len(d.record.Origin)
	}
	return add(drafts, true)
}

func (f *filling) add(tx *Tx, drafts []draft, last bool) error {
	if last && f.row.ID != 0 && slices.ContainsFunc(tx.Cancels(), func(c store.Cancel) bool { return c.ID > int64(f.row.ID) }) {
		return errCancelling
	}
	if err := f.claim(tx, slices.ContainsFunc(drafts, func(d draft) bool { return d.record.Once != "" })); err != nil {
		return err
	}
	common := store.LaneKey{Project: f.Project, Trigger: f.Trigger, Batch: f.row.ID}
	if f.Trigger == job.TriggerBackfill {
		common.Rank = store.BackfillRank
	}
	var lane *store.Lane
	records := make([]*store.Record, 0, len(drafts))
	for _, d := range f.withoutTaken(tx, drafts) {
		if lane == nil || d.hook != lane.Hook || d.priority != lane.Priority() || d.record.Cost > 0 {
			key, err := tx.route(common, d)
			if err != nil {
				return err
			}
			lane = tx.LaneFor(key)
			lane.Hidden = true
		}
		if chain := d.record.Chain; chain != "" && !f.chains[chain] {
			f.chains[chain] = true
			f.receipt.Holders = append(f.receipt.Holders, tx.ChainBatches(chain)...)
		}
		tx.enqueue(lane, &d.record)
		records = append(records, &d.record)
	}
	tx.insert(records)
	f.queued += len(records)
	if last {
		return f.seal(tx)
	}
	tx.joined = true
	tx.PutBatch(f.row)
	return nil
}

// claim checks that this chunk may be added, and opens the batch with the first.
func (f *filling) claim(tx *Tx, marking bool) error {
	if f.row.ID != 0 && tx.BatchRow(f.row.ID).Filler != tx.engine.node {
		return problem.New(problem.Unavailable, "the batch was dropped while this process was out of touch: submit it again")
	}
	if marking && !f.row.Exclusive {
		if slices.ContainsFunc(tx.Unsealed(), func(b store.BatchRow) bool { return b.Exclusive && b.Project == f.Project }) {
			return errMarksBusy
		}
		f.row.Exclusive = true
	}
	if f.row.ID == 0 {
		f.row.ID, f.row.Filler = job.BatchID(tx.NewID()), tx.engine.node
		f.row.Project, f.row.Trigger, f.row.Title = f.Project, f.Trigger, clip(f.Title, maxTitleBytes)
	}
	return nil
}

func (f *filling) withoutTaken(tx *Tx, drafts []draft) (kept []*draft) {
	work := map[string][]string{}
	for _, d := range drafts {
		if d.record.Once != "" && !f.Force {
			work[d.hook] = append(work[d.hook], d.record.Once)
		}
	}
	marks := map[string]map[string]store.Mark{}
	for hook, names := range work {
		marks[hook] = tx.Marks(store.Qualify(f.Project, hook), names)
	}
	for i := range drafts {
		d := &drafts[i]
		if d.record.Once != "" && !f.Force {
			if mark, taken := marks[d.hook][d.record.Once]; taken {
				f.skip(d.hook, mark)
				continue
			}
			marks[d.hook][d.record.Once] = store.Mark{Batch: f.row.ID}
		}
		kept = append(kept, d)
	}
	return kept
}

func (f *filling) skip(hook string, mark store.Mark) {
	f.row.Skipped++
	f.receipt.Skipped[hook]++
	if !mark.Done && mark.Batch != f.row.ID {
		f.receipt.Holders = addOnce(f.receipt.Holders, mark.Batch)
	}
}

func (f *filling) seal(tx *Tx) error {
	row := f.row
	row.Filler = 0
	if f.queued == 0 {
		row.State, row.Ended = job.Succeeded, tx.Now
	}
	lanes := tx.Snapshot().BatchLanes(row.ID)
	if f.queued == 0 && f.DropEmpty {
		tx.DeleteBatches(row.ID)
		row.ID = 0
	} else {
		tx.PutBatch(row)
		tx.Adopt(row.ID)
		f.receipt.Batch = row.Batch(lanes)
	}
	for _, lane := range lanes {
		live := tx.Lane(lane.ID)
		live.Hidden, live.Queue = false, tx.home(live)
		tx.touch(live.Queue)
	}
	f.receipt.Holders = drain(&f.receipt.Holders)
	for _, holder := range f.receipt.Holders {
		tx.Adopt(holder)
	}
	if f.Seal == nil {
		return nil
	}
	return f.Seal(tx, row.ID)
}
