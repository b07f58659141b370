package access

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Job(ctx context.Context, id job.ID) (job.Job, error) {
	return g.ofJob(ctx, id, g.inner.Job)
}

func (g guard) Wait(ctx context.Context, id job.ID) (job.Job, error) {
	return g.ofJob(ctx, id, g.inner.Wait)
}

func (g guard) Detail(ctx context.Context, id job.ID) (service.Detail, error) {
	return g.ofJob(ctx, id, g.inner.Detail)
}

func (g guard) Log(ctx context.Context, id job.ID, offset int64) (service.LogPart, error) {
	if err := g.permitJob(ctx, id); err != nil {
		return service.LogPart{}, err
	}
	return g.inner.Log(ctx, id, offset)
}

func (g guard) Artifact(ctx context.Context, id job.ID, name string) (io.ReadCloser, error) {
	if err := g.permitJob(ctx, id); err != nil {
		return nil, err
	}
	return g.inner.Artifact(ctx, id, name)
}

func (g guard) Batch(ctx context.Context, id job.BatchID) (job.Batch, error) {
	if err := g.permitBatch(ctx, service.Viewer, id); err != nil {
		return job.Batch{}, err
	}
	return g.inner.Batch(ctx, id)
}

func (g guard) Jobs(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Job], error) {
	if err := g.permitFilter(ctx, service.Viewer, &filter); err != nil {
		return service.List[job.Job]{}, err
	}
	return g.inner.Jobs(ctx, filter, page)
}

func (g guard) Batches(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Batch], error) {
	if err := g.permitFilter(ctx, service.Viewer, &filter); err != nil {
		return service.List[job.Batch]{}, err
	}
	return g.inner.Batches(ctx, filter, page)
}

func (g guard) Watch(ctx context.Context, request service.WatchRequest) iter.Seq2[*service.Update, error] {
	if err := permit(ctx, service.Viewer, &request.Project); err != nil {
		return func(yield func(*service.Update, error) bool) { yield(nil, err) }
	}
	return g.inner.Watch(ctx, request)
}

func (g guard) ofJob[T any](ctx context.Context, id job.ID, read func(context.Context, job.ID) (T, error)) (none T, err error) {
	if err := g.permitJob(ctx, id); err != nil {
		return none, err
	}
	return read(ctx, id)
}

func (g guard) permitFilter(ctx context.Context, role service.Role, filter *job.Filter) error {
	if err := permit(ctx, role, &filter.Project); err != nil || filter.Batch == 0 {
		return err
	}
	return g.permitBatch(ctx, role, filter.Batch)
}

func (g guard) permitJob(ctx context.Context, id job.ID) error {
	return permitOwner(ctx, service.Viewer, "job", id, func() (string, error) {
		found, err := g.inner.Job(ctx, id)
		return found.Project, err
	})
}

func (g guard) permitBatch(ctx context.Context, role service.Role, id job.BatchID) error {
	return permitOwner(ctx, role, "batch", id, func() (string, error) {
		found, err := g.inner.Batch(ctx, id)
		return found.Project, err
	})
}

// permitOwner answers alike for what is another project's and what does not exist.
func permitOwner(ctx context.Context, role service.Role, noun string, id fmt.Stringer, owner func() (string, error)) error {
	var own string
	if err := permit(ctx, role, &own); err != nil || own == "" {
		return err
	}
	project, err := owner()
	if problem.KindOf(err) == problem.NotFound || err == nil && project != own {
		return problem.New(problem.NotFound, "project %s has no %s %s", own, noun, id)
	}
	return err
}
