package client

import (
	"context"
	"io"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) ArchivedJobs(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Job], error) {
	return c.call[service.List[job.Job]](ctx, get("/archive/jobs", jobsQuery(filter, page)))
}

func (c *Client) ExportArchive(ctx context.Context, filter job.Filter) (io.ReadCloser, error) {
	response, err := c.send(ctx, get("/archive/export", jobsQuery(filter, service.Page{})))
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
