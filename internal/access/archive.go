package access

import (
	"context"
	"io"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) ArchivedJobs(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Job], error) {
	if err := permit(ctx, service.Viewer, &filter.Project); err != nil {
		return service.List[job.Job]{}, err
	}
	return g.inner.ArchivedJobs(ctx, filter, page)
}

func (g guard) ExportArchive(ctx context.Context, filter job.Filter) (io.ReadCloser, error) {
	return within(ctx, service.Viewer, &filter, &filter.Project, g.inner.ExportArchive)
}
