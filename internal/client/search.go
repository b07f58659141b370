package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Search(ctx context.Context, request service.SearchRequest) (service.SearchResult, error) {
	return c.call[service.SearchResult](ctx, post(hookPath(request.Project, request.Hook)+"/search", request))
}
