package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Search(ctx context.Context, request service.SearchRequest) (service.SearchResult, error) {
	return call[service.SearchResult](ctx, c, post(hookPath(request.Project, request.Hook)+"/search", request))
}
