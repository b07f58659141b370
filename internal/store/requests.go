package store

import "github.com/ecluse/ecluse/internal/job"

// Request names a submit that may be repeated: its hook's qualified name, and its idempotency key.
type Request struct{ Hook, Key string }

// Idempotent returns the jobs that were made for any of some requests.
func (v *View) Idempotent(requests []Request) map[Request]job.ID {
	keys, jobs := map[string][]string{}, map[Request]job.ID{}
	for _, r := range requests {
		keys[r.Hook] = append(keys[r.Hook], r.Key)
	}
	var key string
	var id job.ID
	for hook := range keys {
		v.scan("SELECT name, job FROM idempotency WHERE hook = ? AND name IN ({rows})", []any{hook, textRows(keys[hook])},
			[]any{&key, integer(&id)}, func() bool {
				jobs[Request{hook, key}] = id
				return true
			})
	}
	return jobs
}

// SetIdempotent records the job that was made for a request.
func (tx *Tx) SetIdempotent(r Request, id job.ID) {
	tx.send("INSERT INTO idempotency VALUES (?, ?, ?) ON CONFLICT (hook, name) DO UPDATE SET job = excluded.job",
		r.Hook, r.Key, int64(id))
}

// BatchRequest returns the batch that was made for a request, or zero, and the digest of its jobs.
func (v *View) BatchRequest(r Request) (batch job.BatchID, digest string) {
	v.one("SELECT batch, digest FROM batch_requests WHERE hook = ? AND name = ?", []any{r.Hook, r.Key}, integer(&batch), &digest)
	return batch, digest
}

// SetBatchRequest records the batch that was made for a request.
func (tx *Tx) SetBatchRequest(r Request, batch job.BatchID, digest string) {
	tx.send("INSERT INTO batch_requests VALUES (?, ?, ?, ?)", int64(batch), r.Hook, r.Key, digest)
}
