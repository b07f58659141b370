package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

func (a *API) routeSearch() {
	a.handleBody(route{"search", "POST /projects/{project}/hooks/{hook}/search", "Find the chunks of an index that are nearest to a question"},
		func(ctx context.Context, params *HookPath, request service.SearchRequest) (service.SearchResult, error) {
			request.Project, request.Hook = params.project(), params.Hook
			// A question that waits for its queue must not hold up a server that is stopping.
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			defer context.AfterFunc(a.stopping, func() { cancel(errStopping) })()
			return a.service.Search(ctx, request)
		})
}
