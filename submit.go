package ecluse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// A JobOption describes one job.
type JobOption func(*jobOptions)

type jobOptions = service.JobRequest

// Key puts the job under its queue's PerKey limits. A key that must wait holds back no other.
func Key(key string) JobOption { return func(r *jobOptions) { r.Key = key } }

// Priority, from -1000 to 1000, lets the job overtake those with a lower one.
func Priority(priority int) JobOption { return func(r *jobOptions) { r.Priority = priority } }

// Cost is reserved from the queue's budgets at each attempt. [Job.Spent] corrects it.
func Cost(cost int64) JobOption { return func(r *jobOptions) { r.Cost = cost } }

// RunAt keeps the job from starting before a time.
func RunAt(at time.Time) JobOption { return func(r *jobOptions) { r.RunAt = at } }

// IdempotencyKey makes a repeat of [Hook.Submit] or [Hook.Do] with the same input
// stand for the same job.
func IdempotencyKey(key string) JobOption {
	return func(r *jobOptions) { r.IdempotencyKey = key }
}

func (h *Hook[In, Out]) request(input In, options []JobOption) (request service.JobRequest, err error) {
	request.Hook = h.name
	for _, option := range options {
		option(&request)
	}
	if request.Input, err = json.Marshal(input); err != nil {
		return request, fmt.Errorf("encode the input of %s: %w", h.name, err)
	}
	request.Marshalled = true
	return request, nil
}

// batched describes a job that joins a batch.
func (h *Hook[In, Out]) batched(input In, options []JobOption) (job.Options, error) {
	request, err := h.request(input, options)
	if request.IdempotencyKey != "" {
		err = errors.New("the jobs of a batch take no IdempotencyKey")
	}
	return request.Options, err
}

// Submit queues a job, and returns once it is on disk.
func (h *Hook[In, Out]) Submit(ctx context.Context, input In, options ...JobOption) (Ticket[Out], error) {
	request, err := h.request(input, options)
	if err != nil {
		return Ticket[Out]{}, err
	}
	submitted, err := h.engine.inner().Service().Submit(ctx, request)
	if err != nil {
		return Ticket[Out]{}, err
	}
	return h.Ticket(ID(submitted.ID.String())), nil
}

// Do queues a job and waits for its result. If ctx ends first, the job is cancelled.
func (h *Hook[In, Out]) Do(ctx context.Context, input In, options ...JobOption) (result Out, err error) {
	ticket, err := h.Submit(ctx, input, options...)
	if err != nil {
		return result, err
	}
	if result, err = ticket.Wait(ctx); err != nil && ctx.Err() != nil {
		err = errors.Join(err, ticket.Cancel(context.WithoutCancel(ctx)))
	}
	return result, err
}

// SubmitBatch queues a job for each input, all of them or none, and returns once
// they are on disk. Batches of one queue take turns. each, which may be nil,
// gives the options of a job.
func (h *Hook[In, Out]) SubmitBatch(ctx context.Context, inputs iter.Seq[In], each func(In) []JobOption) (Batch, error) {
	batch, err := h.engine.inner().Service().SubmitBatch(ctx, service.BatchRequest{
		Hook: h.name,
		Jobs: func(yield func(job.Options, error) bool) {
			for input := range inputs {
				var options []JobOption
				if each != nil {
					options = each(input)
				}
				if !yield(h.batched(input, options)) {
					return
				}
			}
		},
	})
	if err != nil {
		return Batch{}, err
	}
	return h.engine.Batch(BatchID(batch.ID.String())), nil
}
