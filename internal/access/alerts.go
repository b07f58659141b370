package access

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Alerts(ctx context.Context, filter service.AlertFilter, page service.Page) (service.List[job.Alert], error) {
	if err := permit(ctx, service.Viewer, &filter.Project); err != nil {
		return service.List[job.Alert]{}, err
	}
	return g.inner.Alerts(ctx, filter, page)
}

func (g guard) ErrorKinds(ctx context.Context, project string) ([]service.ErrorKind, error) {
	return within(ctx, service.Viewer, &project, &project, g.inner.ErrorKinds)
}
