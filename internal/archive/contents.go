package archive

import (
	"math"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// A file holds one chunk, whose rows go in one tick: so many records, or
	// about so many bytes before compression.
	chunkRecords = 1000
	chunkBytes   = 16 << 20
	// readAtOnce bounds the payloads in memory.
	readAtOnce = 16
)

// contents is how one kind of row leaves the store.
type contents struct {
	kind kind
	// find returns what writes the next chunk, or nil when nothing has expired.
	find func(v *store.View, e store.Expiry) func(w *writer)
	// remove deletes all of the rows, or none if they have changed since they were written.
	remove func(tx *store.Tx, e store.Expiry, ids []int64) bool
}

func allContents() []contents {
	return []contents{
		{jobs, findJobs, func(tx *store.Tx, e store.Expiry, ids []int64) bool { return tx.RemoveJobs(e, as[job.ID](ids)) }},
		{batches, findBatches, func(tx *store.Tx, e store.Expiry, ids []int64) bool { return tx.RemoveBatches(e, as[job.BatchID](ids)) }},
		{audit, findAudit, func(tx *store.Tx, _ store.Expiry, ids []int64) bool { return tx.RemoveAudit(ids) }},
	}
}

func as[T ~int64](ids []int64) []T {
	typed := make([]T, len(ids))
	for i, id := range ids {
		typed[i] = T(id)
	}
	return typed
}

func findJobs(v *store.View, e store.Expiry) func(*writer) {
	ids := v.ExpiredJobs(e, chunkRecords)
	if len(ids) == 0 {
		return nil
	}
	return func(w *writer) {
		for _, owner := range writeJobs(w, v, ids) {
			for _, artifact := range owner.artifacts {
				writeArtifact(w, v, owner.id, artifact)
			}
		}
	}
}

type owner struct {
	id        job.ID
	artifacts []job.Artifact
}

// writeJobs writes the first of some jobs, until the chunk is full, and returns their artifacts.
func writeJobs(w *writer, v *store.View, ids []job.ID) (owners []owner) {
	var artifactBytes int64
	withFiles := v.WithFiles(ids)
	for some := range slices.Chunk(ids, readAtOnce) {
		records := v.Records(some, store.WithPayload)
		slices.SortFunc(records, func(a, b store.Record) int { return slices.Index(some, a.ID) - slices.Index(some, b.ID) })
		for i, j := range v.Jobs(records) {
			if w.size+artifactBytes >= chunkBytes {
				return owners
			}
			record := Job{Job: j, Tries: v.Tries(&records[i]), Artifacts: []job.Artifact{}}
			w.fail(records[i].DecodeOrigin(&record.Origin))
			if withFiles[j.ID] {
				log, _ := v.Log(j.ID, 0, math.MaxInt)
				record.setLog(log)
				record.Artifacts = v.Artifacts(j.ID)
				owners = append(owners, owner{j.ID, record.Artifacts})
			}
			for _, artifact := range record.Artifacts {
				artifactBytes += artifact.Size
			}
			w.record(int64(j.ID), &record)
		}
	}
	return owners
}

func writeArtifact(w *writer, v *store.View, id job.ID, artifact job.Artifact) {
	w.begin(artifactEntry(id, artifact.Name))
	for offset := int64(0); offset < artifact.Size && v.Err() == nil && w.err == nil; {
		n, _ := w.Write(v.ArtifactPart(id, artifact.Name, offset)) // The failure sticks.
		offset += int64(n)
	}
}

func findBatches(v *store.View, e store.Expiry) func(*writer) {
	ids := v.EmptiedBatches(e, chunkRecords)
	if len(ids) == 0 {
		return nil
	}
	return func(w *writer) {
		for _, batch := range slices.Backward(v.Batches(ids)) {
			w.record(int64(batch.ID), batch)
		}
	}
}

func findAudit(v *store.View, e store.Expiry) func(*writer) {
	entries := v.ExpiredAudit(e, chunkRecords)
	if len(entries) == 0 {
		return nil
	}
	return func(w *writer) {
		for _, entry := range entries {
			w.record(entry.At.UnixNano(), entry.Public())
		}
	}
}
