package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Push(ctx context.Context, request service.PushRequest) ([]service.Look, error) {
	return items[service.Look](ctx, c, post("/pushes", request))
}
