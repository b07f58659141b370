package service

import (
	"context"
	"io"

	"github.com/ecluse/ecluse/internal/job"
)

// Archives reads the jobs that have left the store. Here, an empty project
// means every project. What is asked for by id, and the audit log, need neither
// method: they are looked for in the archive too.
type Archives interface {
	// ArchivedJobs lists jobs, newest first, without any input, checkpoint or result over 4 KiB.
	ArchivedJobs(ctx context.Context, filter job.Filter, page Page) (List[job.Job], error)
	// ExportArchive gives JSON Lines: each job's Detail, with its log.
	ExportArchive(ctx context.Context, filter job.Filter) (io.ReadCloser, error)
}
