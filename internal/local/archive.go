package local

import (
	"context"
	"io"
	"time"

	"github.com/ecluse/ecluse/internal/archive"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// ReadArchive says where to look for what has left the store. It is called before any other method.
func (s *Service) ReadArchive(a archive.Archive) { s.archive = a }

// ArchivedJobs implements service.Archives.
func (s *Service) ArchivedJobs(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Job], error) {
	if err := filter.Check(); err != nil {
		return service.List[job.Job]{}, err
	}
	return pageOf(page, filter.Until, func(until time.Time, limit int) ([]job.Job, error) {
		filter.Until = until
		return s.archive.Jobs(ctx, filter, limit)
	}, func(j job.Job) time.Time { return j.CreatedAt })
}

// ExportArchive implements service.Archives.
func (s *Service) ExportArchive(ctx context.Context, filter job.Filter) (io.ReadCloser, error) {
	if err := filter.Check(); err != nil {
		return nil, err
	}
	lines, to := io.Pipe()
	go func() { to.CloseWithError(s.archive.Export(ctx, filter, to)) }()
	return lines, nil
}

// orArchived passes on the store's answer about a job, unless the job is not
// there and the archive has it.
func (s *Service) orArchived[T any](ctx context.Context, id job.ID, stored T, err error, answer func(*archive.Job) (T, error)) (T, error) {
	if problem.KindOf(err) != problem.NotFound {
		return stored, err
	}
	switch record, readErr := s.archive.Job(ctx, id); {
	case readErr != nil:
		return stored, readErr
	case record == nil:
		return stored, err
	default:
		return answer(record)
	}
}

func jobOf(record *archive.Job) (job.Job, error) { return record.Job, nil }

// explainArchived says so when a selection failed for naming what has been archived.
func (s *Service) explainArchived(ctx context.Context, filter job.Filter, err error) error {
	if problem.KindOf(err) != problem.NotFound {
		return err
	}
	named := job.Filter{Project: filter.Project, IDs: filter.IDs, Batch: filter.Batch}
	if found, _ := s.archive.Jobs(ctx, named, 1); len(found) > 0 {
		return problem.New(problem.Conflict, "job %s has been archived, and can no longer be changed: submit its work again", found[0].ID)
	}
	return err
}
