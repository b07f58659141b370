package client

import (
	"context"
	"io"
	"net/url"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

func jobPath(id job.ID) string { return "/jobs/" + id.String() }

func (c *Client) Job(ctx context.Context, id job.ID) (job.Job, error) {
	return c.call[job.Job](ctx, get(jobPath(id), nil))
}

// Wait asks again and again, each time for less than a proxy's usual patience.
func (c *Client) Wait(ctx context.Context, id job.ID) (job.Job, error) {
	outage := outage{client: c}
	for {
		found, err := c.call[job.Job](ctx, get(jobPath(id), query{"wait": "30s"}))
		if err == nil && found.State.Ended() {
			return found, nil
		}
		if err := outage.ride(ctx, err); err != nil {
			return job.Job{}, err
		}
	}
}

func (c *Client) Detail(ctx context.Context, id job.ID) (service.Detail, error) {
	return c.call[service.Detail](ctx, get(jobPath(id)+"/detail", nil))
}

// Log rides out a restart, for the sake of those who follow a log.
func (c *Client) Log(ctx context.Context, id job.ID, offset int64) (service.LogPart, error) {
	outage := outage{client: c}
	for {
		data, header, err := c.fetch(ctx, get(jobPath(id)+"/log", query{"offset": text(offset)}))
		if err == nil {
			return service.LogPart{Data: data, Complete: header.Get(wire.LogCompleteHeader) == "true"}, nil
		}
		if err := outage.ride(ctx, err); err != nil {
			return service.LogPart{}, err
		}
	}
}

func (c *Client) Artifact(ctx context.Context, id job.ID, name string) (io.ReadCloser, error) {
	response, err := c.send(ctx, get(jobPath(id)+"/artifacts/"+url.PathEscape(name), nil))
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (c *Client) Batch(ctx context.Context, id job.BatchID) (job.Batch, error) {
	return c.call[job.Batch](ctx, get("/batches/"+id.String(), nil))
}

func (c *Client) Jobs(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Job], error) {
	return c.call[service.List[job.Job]](ctx, get("/jobs", jobsQuery(filter, page)))
}

func jobsQuery(filter job.Filter, page service.Page) query {
	q := workQuery(filter, page)
	q["id"], q["batch"], q["partial"] = commas(filter.IDs), text(filter.Batch), text(filter.Partial)
	return q
}

func (c *Client) Batches(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Batch], error) {
	return c.call[service.List[job.Batch]](ctx, get("/batches", workQuery(filter, page)))
}

func workQuery(filter job.Filter, page service.Page) query {
	return query{
		"project": filter.Project, "hook": filter.Hook, "trigger": text(filter.Trigger), "state": commas(filter.States),
		"since": text(filter.Since), "until": text(filter.Until), "limit": text(page.Limit), "cursor": page.Cursor,
	}
}
