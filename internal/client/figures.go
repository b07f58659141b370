package client

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (c *Client) Figures(ctx context.Context, request service.FiguresRequest) (service.Figures, error) {
	return call[service.Figures](ctx, c, get("/figures", query{
		"project": request.Project, "queue": request.Queue, "hook": request.Hook, "last": request.Last, "until": text(request.Until),
		"totals": text(request.Totals),
	}))
}

func (c *Client) Sheet(ctx context.Context, request service.SheetRequest) (service.Sheet, error) {
	return call[service.Sheet](ctx, c, get("/sheet", query{"project": request.Project, "last": request.Last}))
}
