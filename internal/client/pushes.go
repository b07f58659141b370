package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Push(ctx context.Context, request service.PushRequest) ([]service.Look, error) {
	return c.items[service.Look](ctx, post("/pushes", request))
}
