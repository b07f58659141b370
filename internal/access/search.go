package access

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

// Search is for operators, since it spends quota and shows a repo's files.
func (g guard) Search(ctx context.Context, request service.SearchRequest) (service.SearchResult, error) {
	return within(ctx, service.Operator, &request, &request.Project, g.inner.Search)
}
