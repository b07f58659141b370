package access

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Figures(ctx context.Context, request service.FiguresRequest) (service.Figures, error) {
	return within(ctx, service.Viewer, &request, &request.Project, g.inner.Figures)
}

func (g guard) Sheet(ctx context.Context, request service.SheetRequest) (service.Sheet, error) {
	return within(ctx, service.Viewer, &request, &request.Project, g.inner.Sheet)
}
