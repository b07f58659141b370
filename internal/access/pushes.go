package access

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Push(ctx context.Context, request service.PushRequest) ([]service.Look, error) {
	return within(ctx, service.Operator, &request, &request.Project, g.inner.Push)
}
