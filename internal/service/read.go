package service

import (
	"context"
	"io"

	"github.com/ecluse/ecluse/internal/job"
)

// The sizes of a page of results.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

// Reader looks at jobs and batches. Lists come newest first.
type Reader interface {
	Job(ctx context.Context, id job.ID) (job.Job, error)
	// Wait returns the job once it has ended, or ctx's error.
	Wait(ctx context.Context, id job.ID) (job.Job, error)
	Jobs(ctx context.Context, filter job.Filter, page Page) (List[job.Job], error)
	Batch(ctx context.Context, id job.BatchID) (job.Batch, error)
	// Batches uses the filter's project, hook, trigger, states and times.
	Batches(ctx context.Context, filter job.Filter, page Page) (List[job.Batch], error)
	Detail(ctx context.Context, id job.ID) (Detail, error)
	// Log returns the next part of a job's log, from a byte offset.
	Log(ctx context.Context, id job.ID, offset int64) (LogPart, error)
	Artifact(ctx context.Context, id job.ID, name string) (io.ReadCloser, error)
}

// Page asks for part of a list. The zero value is the first page, of the default size.
type Page struct {
	Limit  int
	Cursor string
}

// List is one page. Next is the cursor of the page after it, or empty.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// Detail is a job with everything kept about it but its log.
type Detail struct {
	job.Job
	job.Origin
	Tries     []job.Try      `json:"tries"`
	Artifacts []job.Artifact `json:"artifacts"`
}

// LogPart is a run of a log's raw bytes.
type LogPart struct {
	Data []byte
	// Complete is set when the job has ended and nothing follows Data.
	Complete bool
}
