package client

import (
	"context"
	"net/url"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Search(ctx context.Context, request service.SearchRequest) (service.SearchResult, error) {
	return call[service.SearchResult](ctx, c, post(projectPath(request.Project)+"/hooks/"+url.PathEscape(request.Hook)+"/search", request))
}
