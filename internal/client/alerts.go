package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Alerts(ctx context.Context, filter service.AlertFilter, page service.Page) (service.List[job.Alert], error) {
	return c.call[service.List[job.Alert]](ctx, get("/alerts", query{
		"project": filter.Project, "state": filter.State, "limit": text(page.Limit), "cursor": page.Cursor,
	}))
}

func (c *Client) ErrorKinds(ctx context.Context, project string) ([]service.ErrorKind, error) {
	return c.items[service.ErrorKind](ctx, get("/error-kinds", query{"project": project}))
}
