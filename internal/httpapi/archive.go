package httpapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

const jsonLinesType = "application/jsonl"

func (a *API) routeArchive() {
	a.handle(route{"listArchivedJobs", "GET /archive/jobs", "List the jobs that have left the store, newest first"},
		func(ctx context.Context, query *jobsQuery) (none service.List[job.Job], err error) {
			filter, err := query.filter()
			if err != nil {
				return none, err
			}
			return listed(a.service.ArchivedJobs(ctx, filter, query.page()))
		})
	export := a.register(route{"exportArchive", "GET /archive/export", "Download archived jobs with their logs, one a line"},
		func(ctx context.Context, query *JobFilterQuery) (*huma.StreamResponse, error) {
			filter, err := query.filter()
			if err != nil {
				return nil, err
			}
			lines, err := a.service.ExportArchive(ctx, filter)
			return a.download(ctx, lines, jsonLinesType, "archive.jsonl"), err
		})
	export.Responses["200"].Content = bytesContent(jsonLinesType)
}
