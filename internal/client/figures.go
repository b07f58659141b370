package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Figures(ctx context.Context, request service.FiguresRequest) (service.Figures, error) {
	return c.call[service.Figures](ctx, get("/figures", query{
		"project": request.Project, "queue": request.Queue, "hook": request.Hook, "last": request.Last, "until": text(request.Until),
		"totals": text(request.Totals),
	}))
}

func (c *Client) Sheet(ctx context.Context, request service.SheetRequest) (service.Sheet, error) {
	return c.call[service.Sheet](ctx, get("/sheet", query{"project": request.Project, "last": request.Last}))
}
