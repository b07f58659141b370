package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Alerts(ctx context.Context, filter service.AlertFilter, page service.Page) (service.List[job.Alert], error) {
	return call[service.List[job.Alert]](ctx, c, get("/alerts", query{
		"project": filter.Project, "state": filter.State, "limit": text(page.Limit), "cursor": page.Cursor,
	}))
}

func (c *Client) ErrorKinds(ctx context.Context, project string) ([]service.ErrorKind, error) {
	return items[service.ErrorKind](ctx, c, get("/error-kinds", query{"project": project}))
}
