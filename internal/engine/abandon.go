package engine

import (
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

func (tx *Tx) abandon(batch store.BatchRow) {
	batch.Filler = store.Abandoned
	tx.PutBatch(batch)
	tx.purging = true
}

// purgeAbandoned removes a chunk of the batches that will never count.
func (tx *Tx) purgeAbandoned() {
	for _, id := range tx.in.abandoned {
		if batch := tx.BatchRow(id); batch.Filler == tx.engine.node {
			tx.abandon(batch)
		}
	}
	if !tx.purging && !tx.engine.writer.unfinished {
		return
	}
	for _, batch := range tx.Unsealed() {
		if batch.Filler == store.Abandoned && !tx.purge(batch.ID) {
			tx.unfinished = true
			return
		}
	}
}

// purge reports whether the batch has gone.
func (tx *Tx) purge(batch job.BatchID) bool {
	for _, lane := range tx.Snapshot().BatchLanes(batch) {
		ids := tx.LaneJobs(lane.ID, chunk)
		records := pointers(tx.Records(ids, store.WithoutPayload))
		for _, r := range records {
			r.State = job.Cancelled
		}
		tx.letGo(records)
		tx.DeleteJobs(ids)
		if len(ids) == chunk {
			return false
		}
	}
	tx.DeleteBatches(batch)
	return true
}

func pointers[T any](values []T) []*T {
	pointed := make([]*T, len(values))
	for i := range values {
		pointed[i] = &values[i]
	}
	return pointed
}
