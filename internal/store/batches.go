package store

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// BatchRow is what is stored of a batch beside its lanes.
type BatchRow struct {
	ID      job.BatchID
	Project string
	Trigger job.Trigger
	Title   string
	Skipped int64
	// Filler is the node that is still adding jobs, Abandoned, or zero once the batch counts.
	Filler NodeID
	// Exclusive is set when it marks work, so that no other such batch fills beside it.
	Exclusive bool
	// State is empty until it has ended.
	State job.State
	Ended time.Time
}

// Abandoned is the filler of a batch that will never count, and is being removed.
const Abandoned NodeID = -1

func (v *View) batchesWhere(condition string, args ...any) []BatchRow {
	return v.list(func(b *BatchRow) []any {
		return []any{
			integer(&b.ID), &b.Project, (*string)(&b.Trigger), &b.Title, &b.Skipped, integer(&b.Filler),
			&b.Exclusive, (*string)(&b.State), moment(&b.Ended),
		}
	}, `SELECT id, project, "trigger", title, skipped, filler, exclusive, state, ended FROM batches b WHERE `+condition, args...)
}

// BatchRow returns a batch's row, or the zero value.
func (v *View) BatchRow(id job.BatchID) (row BatchRow) {
	for _, row = range v.batchesWhere("id = ?", int64(id)) {
		break
	}
	return row
}

// Unsealed lists the batches that do not count yet, or never will.
func (v *View) Unsealed() []BatchRow { return v.batchesWhere("ended = 0 AND filler <> 0") }

// PutBatch stores a batch's row.
func (tx *Tx) PutBatch(b BatchRow) {
	tx.send(`INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET skipped = excluded.skipped,
		filler = excluded.filler, exclusive = excluded.exclusive, state = excluded.state, ended = excluded.ended`,
		int64(b.ID), b.Project, string(b.Trigger), b.Title, b.Skipped, int64(b.Filler), b.Exclusive, string(b.State), stamp(b.Ended))
}

// DeleteBatches removes batches whose jobs have been deleted, with their lanes.
func (tx *Tx) DeleteBatches(ids ...job.BatchID) {
	tx.flush()
	tx.send("DELETE FROM lanes WHERE batch IN ({rows})", idRows(ids))
	tx.send("DELETE FROM batch_requests WHERE batch IN ({rows})", idRows(ids))
	tx.send("DELETE FROM batches WHERE id IN ({rows})", idRows(ids))
}

// Batches returns the batches that exist among ids, newest first.
func (v *View) Batches(ids []job.BatchID) []job.Batch {
	found := v.batchesWhere("id IN ({rows}) AND filler = 0", idRows(ids))
	slices.SortFunc(found, func(a, b BatchRow) int { return int(b.ID - a.ID) })
	return v.describe(slices.Compact(found))
}

// SelectBatches lists the newest batches that match a filter's project, hook,
// trigger, states and times.
func (v *View) SelectBatches(f job.Filter, limit int) []job.Batch {
	from, before := bounds(f)
	where := conditions{}.and("filler = 0 AND id >= ? AND id < ?", from, before).
		ifSet("project = ?", f.Project).
		ifSet(`"trigger" = ?`, string(f.Trigger)).
		ifSet("EXISTS (SELECT 1 FROM lanes l WHERE l.batch = b.id AND l.hook = ?)", f.Hook)
	var found []BatchRow
	if len(f.States) == 0 {
		found = v.batchesWhere(where.text+" ORDER BY id DESC LIMIT ?", append(where.args, limit)...)
	}
	for _, state := range f.States {
		in := where.and("ended = 0")
		if state.Ended() {
			in = where.and("state = ?", string(state))
		}
		found = append(found, v.batchesWhere(in.text+" ORDER BY id DESC LIMIT ?", append(in.args, limit)...)...)
	}
	slices.SortFunc(found, func(a, b BatchRow) int { return int(b.ID - a.ID) })
	found = slices.Compact(found)
	return v.describe(found[:min(limit, len(found))])
}

// OpenBatches lists the newest batches that have not ended.
func (v *View) OpenBatches(limit int) []job.BatchID {
	return v.column[job.BatchID]("SELECT id FROM batches WHERE ended = 0 AND filler = 0 ORDER BY id DESC LIMIT ?", limit)
}

// BatchesEndedAfter lists the batches that ended last, after a time.
func (v *View) BatchesEndedAfter(after time.Time, limit int) []job.BatchID {
	return v.column[job.BatchID]("SELECT id FROM batches WHERE ended > ? ORDER BY ended DESC LIMIT ?", stamp(after), limit)
}

func (v *View) describe(found []BatchRow) []job.Batch {
	var ids rows
	for _, row := range found {
		ids.add(int64(row.ID))
	}
	lanes := map[job.BatchID][]Lane{}
	for _, lane := range v.lanesWhere("batch IN ({rows}) ORDER BY id", ids) {
		lanes[lane.Batch] = append(lanes[lane.Batch], lane)
	}
	batches := make([]job.Batch, len(found))
	for i, row := range found {
		batches[i] = row.Batch(lanes[row.ID])
	}
	return batches
}

// Batch is the row and its lanes as users see them.
func (b BatchRow) Batch(lanes []Lane) job.Batch {
	view := job.Batch{
		ID: b.ID, Project: b.Project, Trigger: b.Trigger, Title: b.Title, Hooks: []string{}, Skipped: b.Skipped,
		Counts: job.Counts{}, Percent: 100, CreatedAt: b.ID.Created(), EndedAt: b.Ended,
	}
	for _, lane := range lanes {
		view.Counts, view.Usage = view.Counts.Plus(lane.Counts), view.Usage.Plus(lane.Usage)
		if lane.Queued > 0 && !slices.Contains(view.Queues, lane.Queue) {
			view.Queues = append(view.Queues, lane.Queue)
		}
		if lane.Aside {
			view.FollowUps = view.FollowUps.Plus(lane.Tally)
			continue
		}
		view.Tally = view.Plus(lane.Tally)
		if !slices.Contains(view.Hooks, lane.Hook) {
			view.Hooks = append(view.Hooks, lane.Hook)
		}
	}
	view.State = view.Plus(view.FollowUps).State()
	if view.Total > 0 {
		view.Percent = int(100 * (view.Total - view.Open()) / view.Total)
	}
	return view
}
