package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

// requestOf checks an idempotency key. With none, the request is zero.
func requestOf(project, hook, key string) (store.Request, error) {
	switch {
	case key == "":
		return store.Request{}, nil
	case len(key) > job.MaxKeyBytes || !isText(key):
		return store.Request{}, problem.New(problem.Invalid, "an idempotency key is text of at most %d bytes", job.MaxKeyBytes)
	default:
		return store.Request{Hook: store.Qualify(project, hook), Key: key}, nil
	}
}

// firstJobs looks up all of the tick's idempotency keys at once.
func (tx *Tx) firstJobs() map[store.Request]job.ID {
	var requests []store.Request
	for _, s := range tx.in.submits {
		if s.request.Key != "" {
			requests = append(requests, s.request)
		}
	}
	return tx.Idempotent(requests)
}

// repeatOf returns the first job of a repeated request, or nil once that has been archived.
func (tx *Tx) repeatOf(s *submit, first job.ID) (*job.Job, error) {
	found := tx.Records([]job.ID{first}, store.WithPayload)
	if len(found) == 0 {
		return nil, nil
	}
	if !bytes.Equal(found[0].Input, s.record.Input) {
		return nil, problem.New(problem.Conflict,
			"the idempotency key was used for job %s, which has another input: use a new key for new work", first)
	}
	return new(found[0].Job(&tx.Lane(found[0].Lane).LaneKey)), nil
}

// errRepeat abandons a batch that an earlier request has made.
var errRepeat = errors.New("the batch is a repeat")

// SubmitBatchOnce is SubmitBatch for the jobs of one hook, with no Seal. A repeat
// with the same idempotency key and inputs returns the first batch, as it stands now.
func (e *Engine) SubmitBatchOnce(ctx context.Context, s Submission, hook, idempotencyKey string) (job.Batch, error) {
	request, err := requestOf(s.Project, hook, idempotencyKey)
	if err != nil {
		return job.Batch{}, err
	}
	var first job.Batch
	if jobs, inputs := s.Jobs, sha256.New(); request.Key != "" {
		s.Jobs = func(yield func(job.Spec, error) bool) {
			jobs(func(spec job.Spec, err error) bool {
				inputs.Write(spec.Input)
				inputs.Write([]byte{0})
				return yield(spec, err)
			})
		}
		s.Seal = func(tx *Tx, batch job.BatchID) error {
			digest := hex.EncodeToString(inputs.Sum(nil))
			switch earlier, was := tx.BatchRequest(request); {
			case earlier == 0:
				tx.SetBatchRequest(request, batch, digest)
				return nil
			case was != digest:
				return problem.New(problem.Conflict,
					"the idempotency key was used for batch %s, which has other inputs: use a new key for new work", earlier)
			default:
				first = tx.BatchRow(earlier).Batch(tx.Snapshot().BatchLanes(earlier))
				return errRepeat
			}
		}
	}
	receipt, err := e.SubmitBatch(ctx, s)
	if errors.Is(err, errRepeat) {
		return first, nil
	}
	return receipt.Batch, err
}
