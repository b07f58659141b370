package engine

import (
	"context"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// submit is a request for one job. It is no operation, so that those of a tick
// share their statements.
type submit struct {
	draft
	project string
	// request is zero for a submit with no idempotency key.
	request store.Request
	lane    store.LaneKey
	// repeat is the job that an earlier request made.
	repeat *job.Job
	err    error
}

// Submit queues one job, and returns it once it is on disk. A repeat with the
// same idempotency key and input returns the first job, as it stands now.
func (e *Engine) Submit(ctx context.Context, project string, spec job.Spec, idempotencyKey string) (job.Job, error) {
	s := &submit{project: project}
	if s.request, s.err = requestOf(project, spec.Hook, idempotencyKey); s.err != nil {
		return job.Job{}, s.err
	}
	if s.draft, s.err = newDraft(project, spec); s.err != nil {
		return job.Job{}, s.err
	}
	if err := ctx.Err(); err != nil {
		return job.Job{}, err
	}
	if err := e.request(func(in *inbox) { in.submits = append(in.submits, s) }); err != nil {
		return job.Job{}, err
	}
	switch {
	case s.err != nil:
		return job.Job{}, s.err
	case s.repeat != nil:
		return *s.repeat, nil
	default:
		return s.record.Job(&s.lane), nil
	}
}

func (tx *Tx) acceptSubmits() {
	records := make([]*store.Record, 0, len(tx.in.submits))
	firsts := tx.firstJobs()
	for _, s := range tx.in.submits {
		key, err := tx.route(store.LaneKey{Project: s.project, Trigger: job.TriggerSubmit}, &s.draft)
		if s.err = err; err != nil {
			continue
		}
		if first := firsts[s.request]; first != 0 {
			if slices.ContainsFunc(records, func(r *store.Record) bool { return r.ID == first }) {
				tx.insert(records)
				records = records[:0]
			}
			if s.repeat, s.err = tx.repeatOf(s, first); s.repeat != nil || s.err != nil {
				continue
			}
		}
		lane := tx.laneOf(key)
		tx.enqueue(lane, &s.record)
		s.lane, records = lane.LaneKey, append(records, &s.record)
		if s.request.Key != "" {
			tx.SetIdempotent(s.request, s.record.ID)
			firsts[s.request] = s.record.ID
		}
	}
	tx.insert(records)
}
