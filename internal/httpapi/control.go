package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (a *API) routeControl() {
	a.handleBody(route{"cancelJobs", "POST /jobs/cancel", "Cancel the selected jobs"},
		func(ctx context.Context, _ *struct{}, selection service.Selection) (job.Cancellation, error) {
			return a.service.Cancel(ctx, selection)
		})
	a.handleBody(route{"retryJobs", "POST /jobs/retry", "Queue the selected jobs again"},
		func(ctx context.Context, _ *struct{}, selection service.Selection) (job.Revival, error) {
			return a.service.Retry(ctx, selection)
		})
	a.handle(route{"resumeBatch", "POST /batches/{id}/resume", "Carry on an interrupted batch"}, ofBatch(a.service.Resume))
}
