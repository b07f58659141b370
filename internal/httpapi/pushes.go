package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (a *API) routePushes() {
	a.handleBody(route{"push", "POST /pushes", "Look at a repo now, and queue what was pushed to it"},
		func(ctx context.Context, _ *struct{}, request service.PushRequest) (service.List[service.Look], error) {
			return whole(a.service.Push(ctx, request))
		})
}
