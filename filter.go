package ecluse

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// Filter selects the jobs of the engine's project that match every field that is set.
type Filter struct {
	IDs    []ID
	Hook   string
	States []State
	Batch  BatchID
	// Partial selects the jobs that ended badly after an attempt had started.
	Partial bool
	// Since and Until bound the time of creation; Until is excluded.
	Since, Until time.Time
}

// Cancellation counts the jobs that were taken out of their queue, those that
// are being stopped, and those that had already ended.
type Cancellation struct{ Removed, Stopping, Finished int64 }

// Jobs lists the newest jobs that a filter selects, up to a limit of at most 1,000.
func (e *Engine) Jobs(ctx context.Context, filter Filter, limit int) (jobs []Status, _ error) {
	selection, err := e.selection(filter)
	if err != nil {
		return nil, err
	}
	selection.Project = e.inner().Project()
	page, err := e.inner().Service().Jobs(ctx, selection.Filter, service.Page{Limit: limit})
	for _, j := range page.Items {
		jobs = append(jobs, statusOf(j))
	}
	return jobs, err
}

// Cancel stops the jobs that a filter selects, for good. An empty filter is refused.
func (e *Engine) Cancel(ctx context.Context, filter Filter) (Cancellation, error) {
	selection, err := e.selection(filter)
	if err != nil {
		return Cancellation{}, err
	}
	done, err := e.inner().Service().Cancel(ctx, selection)
	return Cancellation(done), err
}

// Retry queues again the failed jobs that a filter selects, and the cancelled
// ones if it names their ids or that state. It returns how many.
func (e *Engine) Retry(ctx context.Context, filter Filter) (int64, error) {
	selection, err := e.selection(filter)
	if err != nil {
		return 0, err
	}
	revival, err := e.inner().Service().Retry(ctx, selection)
	return revival.Retried, err
}

// selection keeps a filter to this project, and leaves an empty one to be refused.
func (e *Engine) selection(filter Filter) (s service.Selection, err error) {
	s.Filter = job.Filter{Hook: filter.Hook, Partial: filter.Partial, Since: filter.Since, Until: filter.Until}
	for _, text := range filter.IDs {
		id, err := job.ParseID(string(text))
		if err != nil {
			return s, err
		}
		s.IDs = append(s.IDs, id)
	}
	for _, state := range filter.States {
		s.States = append(s.States, job.State(state))
	}
	if filter.Batch != "" {
		s.Batch, err = job.ParseBatchID(string(filter.Batch))
	}
	if !s.Empty() {
		s.Project = e.inner().Project()
	}
	return s, err
}
