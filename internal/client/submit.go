package client

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"net/url"
	"os"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func hookPath(project, hook string) string {
	return projectPath(project) + "/hooks/" + url.PathEscape(hook)
}

func (c *Client) Submit(ctx context.Context, request service.JobRequest) (job.Job, error) {
	submission := post(hookPath(request.Project, request.Hook)+"/jobs", request.Options)
	submission.idempotencyKey = request.IdempotencyKey
	return c.call[job.Job](ctx, submission)
}

// SubmitBatch gathers the jobs in a nameless file first: their source may be a
// slow pipe, and a server does not wait for a slow sender.
func (c *Client) SubmitBatch(ctx context.Context, request service.BatchRequest) (job.Batch, error) {
	spool, err := os.CreateTemp("", "ecluse-batch-")
	if err != nil {
		return job.Batch{}, fmt.Errorf("cannot gather the batch (set TMPDIR to a folder with room): %w", err)
	}
	defer spool.Close()
	_ = os.Remove(spool.Name())
	if err := writeJobs(spool, request.Jobs); err != nil {
		return job.Batch{}, err
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return job.Batch{}, err
	}
	submission := post(hookPath(request.Project, request.Hook)+"/batches", spool)
	submission.idempotencyKey = request.IdempotencyKey
	return c.call[job.Batch](ctx, submission)
}

func writeJobs(file io.Writer, jobs iter.Seq2[job.Options, error]) error {
	w := bufio.NewWriterSize(file, 64<<10) // It keeps its first error for Flush.
	_, _ = w.WriteString(`{"jobs":[`)
	separator := ""
	for options, err := range jobs {
		if err != nil {
			return err
		}
		_, _ = w.WriteString(separator)
		if err := encode(w, options); err != nil {
			return err
		}
		separator = ","
	}
	_, _ = w.WriteString("]}")
	return w.Flush()
}

func (c *Client) Run(ctx context.Context, request service.RunRequest) (job.Batch, error) {
	return c.call[job.Batch](ctx, post(hookPath(request.Project, request.Hook)+"/runs", request))
}

func (c *Client) Backfill(ctx context.Context, request service.BackfillRequest) (service.Backfill, error) {
	return c.call[service.Backfill](ctx, post(projectPath(request.Project)+"/backfills", request))
}

func (c *Client) Cancel(ctx context.Context, request service.Selection) (job.Cancellation, error) {
	return c.call[job.Cancellation](ctx, post("/jobs/cancel", request))
}

func (c *Client) Retry(ctx context.Context, request service.Selection) (job.Revival, error) {
	return c.call[job.Revival](ctx, post("/jobs/retry", request))
}

func (c *Client) Resume(ctx context.Context, id job.BatchID) (job.Batch, error) {
	return c.call[job.Batch](ctx, post("/batches/"+id.String()+"/resume", nil))
}
