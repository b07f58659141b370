package access

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Submit(ctx context.Context, request service.JobRequest) (job.Job, error) {
	return within(ctx, service.Operator, &request, &request.Project, g.inner.Submit)
}

func (g guard) SubmitBatch(ctx context.Context, request service.BatchRequest) (job.Batch, error) {
	return within(ctx, service.Operator, &request, &request.Project, g.inner.SubmitBatch)
}

func (g guard) Run(ctx context.Context, request service.RunRequest) (job.Batch, error) {
	return within(ctx, service.Operator, &request, &request.Project, g.inner.Run)
}

func (g guard) Backfill(ctx context.Context, request service.BackfillRequest) (service.Backfill, error) {
	return within(ctx, service.Operator, &request, &request.Project, g.inner.Backfill)
}

func (g guard) Cancel(ctx context.Context, request service.Selection) (job.Cancellation, error) {
	if err := g.permitSelection(ctx, &request); err != nil {
		return job.Cancellation{}, err
	}
	return g.inner.Cancel(ctx, request)
}

func (g guard) Retry(ctx context.Context, request service.Selection) (job.Revival, error) {
	if err := g.permitSelection(ctx, &request); err != nil {
		return job.Revival{}, err
	}
	return g.inner.Retry(ctx, request)
}

func (g guard) Resume(ctx context.Context, id job.BatchID) (job.Batch, error) {
	if err := g.permitBatch(ctx, service.Operator, id); err != nil {
		return job.Batch{}, err
	}
	return g.inner.Resume(ctx, id)
}

func (g guard) permitSelection(ctx context.Context, request *service.Selection) error {
	if request.Empty() {
		// Left empty, it is refused. Narrowed, it would select a whole project.
		return permit(ctx, service.Operator, new(string))
	}
	return g.permitFilter(ctx, service.Operator, &request.Filter)
}
