package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Projects(ctx context.Context, request service.ProjectsRequest) ([]service.Project, error) {
	return c.items[service.Project](ctx, get("/projects", query{"brief": text(request.Brief)}))
}

func (c *Client) Queues(ctx context.Context, project string) ([]service.Queue, error) {
	return c.items[service.Queue](ctx, get("/queues", query{"project": project}))
}

func (c *Client) SetQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return c.changeQueue(ctx, "set", change)
}

func (c *Client) PauseQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return c.changeQueue(ctx, "pause", change)
}

func (c *Client) ResumeQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return c.changeQueue(ctx, "resume", change)
}

func (c *Client) ResetQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return c.changeQueue(ctx, "reset", change)
}

func (c *Client) changeQueue(ctx context.Context, verb string, change service.QueueChange) (service.Queue, error) {
	return c.call[service.Queue](ctx, post(projectPath(change.Project)+"/queues/"+url.PathEscape(change.Queue)+"/"+verb, change))
}

func (c *Client) Audit(ctx context.Context, filter service.AuditFilter, page service.Page) (service.List[service.AuditEntry], error) {
	return c.call[service.List[service.AuditEntry]](ctx, get("/audit", query{
		"project": filter.Project, "since": text(filter.Since), "until": text(filter.Until),
		"limit": text(page.Limit), "cursor": page.Cursor,
	}))
}

func (c *Client) CreateToken(ctx context.Context, caller service.Caller) (service.Token, error) {
	return c.call[service.Token](ctx, post("/tokens", caller))
}

func (c *Client) Tokens(ctx context.Context) ([]service.Token, error) {
	return c.items[service.Token](ctx, get("/tokens", nil))
}

func (c *Client) RevokeToken(ctx context.Context, name string) error {
	_, _, err := c.fetch(ctx, request{method: http.MethodDelete, path: "/tokens/" + url.PathEscape(name)})
	return err
}
