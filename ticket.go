package ecluse

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// Ticket stands for a job whose result is an Out.
type Ticket[Out any] struct {
	ID     ID
	engine *Engine
}

// Ticket finds a job again by its id, after a restart say.
func (h *Hook[In, Out]) Ticket(id ID) Ticket[Out] { return Ticket[Out]{ID: id, engine: h.engine} }

// ErrCancelled is what the [JobError] of a cancelled job matches.
var ErrCancelled = errors.New("cancelled")

// JobError is the ending of a job that failed or was cancelled. Of its handler's
// error only the text is left, since that may have run in another process.
type JobError struct{ Status Status }

func (e *JobError) Error() string {
	if e.Status.State == Failed {
		return fmt.Sprintf("job %s of %s failed: %s", e.Status.ID, e.Status.Hook, e.Status.Error)
	}
	return fmt.Sprintf("job %s of %s was %s", e.Status.ID, e.Status.Hook, e.Status.State)
}

// Is matches [ErrCancelled] for a cancelled job.
func (e *JobError) Is(target error) bool {
	return target == ErrCancelled && e.Status.State == Cancelled
}

// Wait returns the job's result, or a [*JobError]. If ctx ends first, the job goes on.
func (t Ticket[Out]) Wait(ctx context.Context) (result Out, err error) {
	status, err := t.ask(ctx, t.engine.inner().Service().Wait)
	if err != nil {
		return result, err
	}
	if status.State != Succeeded {
		return result, &JobError{status}
	}
	err = decode(status.Result, &result)
	return result, err
}

// Status is the job as it stands.
func (t Ticket[Out]) Status(ctx context.Context) (Status, error) {
	return t.ask(ctx, t.engine.inner().Service().Job)
}

func (t Ticket[Out]) ask(ctx context.Context, question func(context.Context, job.ID) (job.Job, error)) (Status, error) {
	id, err := job.ParseID(string(t.ID))
	if err != nil {
		return Status{}, err
	}
	answer, err := question(ctx, id)
	if err != nil {
		return Status{}, err
	}
	return statusOf(answer), nil
}

// Cancel stops the job for good.
func (t Ticket[Out]) Cancel(ctx context.Context) error {
	_, err := t.engine.Cancel(ctx, Filter{IDs: []ID{t.ID}})
	return err
}

// Watch yields the job's state and progress as they change, at most ten times a second, until it has ended.
func (t Ticket[Out]) Watch(ctx context.Context) iter.Seq2[Status, error] {
	id, err := job.ParseID(string(t.ID))
	if err != nil {
		return failure[Status](err)
	}
	return t.engine.watch(ctx, service.WatchRequest{Jobs: []job.ID{id}}, func(u *service.Update) (*Status, job.State) {
		if len(u.Jobs) == 0 {
			return nil, ""
		}
		return new(statusOf(u.Jobs[0])), u.Jobs[0].State
	})
}

// Batch stands for the jobs of one SubmitBatch. [Filter] selects them by its ID.
type Batch struct {
	ID     BatchID
	engine *Engine
}

// Batch finds a batch again by its id.
func (e *Engine) Batch(id BatchID) Batch { return Batch{ID: id, engine: e} }

// Wait returns once every job and follow-up has ended, however it ended. If ctx ends first, they go on.
func (b Batch) Wait(ctx context.Context) (BatchStatus, error) {
	id, err := job.ParseBatchID(string(b.ID))
	if err != nil {
		return BatchStatus{}, err
	}
	ended, err := b.engine.inner().WaitBatch(ctx, id)
	if err != nil {
		return BatchStatus{}, err
	}
	return batchStatusOf(ended), nil
}

// Watch yields the batch's counts, at most ten times a second, until it has ended.
func (b Batch) Watch(ctx context.Context) iter.Seq2[BatchStatus, error] {
	id, err := job.ParseBatchID(string(b.ID))
	if err != nil {
		return failure[BatchStatus](err)
	}
	return b.engine.watch(ctx, service.WatchRequest{Batches: []job.BatchID{id}}, func(u *service.Update) (*BatchStatus, job.State) {
		if len(u.Batches) == 0 {
			return nil, ""
		}
		return new(batchStatusOf(u.Batches[0])), u.Batches[0].State
	})
}

// watch follows one job or batch. find gives nil for an update that says nothing of it.
func (e *Engine) watch[T any](ctx context.Context, request service.WatchRequest, find func(*service.Update) (*T, job.State)) iter.Seq2[T, error] {
	request.Only = true
	return func(yield func(T, error) bool) {
		var none, last T
		for update, err := range e.inner().Service().Watch(ctx, request) {
			if err == nil && len(update.Unknown) > 0 {
				err = fmt.Errorf("there is no %s", update.Unknown[0])
			}
			if err != nil {
				yield(none, err)
				return
			}
			if latest, state := find(update); latest != nil && !reflect.DeepEqual(*latest, last) {
				if last = *latest; !yield(last, nil) || state.Ended() {
					return
				}
			}
		}
		yield(none, ctx.Err())
	}
}

func failure[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(*new(T), err) }
}
