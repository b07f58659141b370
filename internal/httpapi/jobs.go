package httpapi

import (
	"context"
	"strings"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

func (a *API) routeJobs() {
	a.handle(route{"listJobs", "GET /jobs", "List jobs, newest first"}, a.listJobs)
	a.handle(route{"getJob", "GET /jobs/{id}", "Get a job, or wait for it"}, a.getJob)
	a.handle(route{"getJobDetail", "GET /jobs/{id}/detail", "Get a job with its attempts, origin and artifacts"},
		ofJob(a.service.Detail))
	a.handle(route{"listBatches", "GET /batches", "List batches, newest first"}, a.listBatches)
	a.handle(route{"getBatch", "GET /batches/{id}", "Get a batch"}, ofBatch(a.service.Batch))
}

func ofJob[T any](call func(context.Context, job.ID) (T, error)) func(context.Context, *JobPath) (T, error) {
	return func(ctx context.Context, params *JobPath) (none T, err error) {
		id, err := params.id()
		if err != nil {
			return none, err
		}
		return call(ctx, id)
	}
}

func ofBatch[T any](call func(context.Context, job.BatchID) (T, error)) func(context.Context, *BatchPath) (T, error) {
	return func(ctx context.Context, params *BatchPath) (none T, err error) {
		id, err := inPath(job.ParseBatchID(params.ID))
		if err != nil {
			return none, err
		}
		return call(ctx, id)
	}
}

func (p JobPath) id() (job.ID, error) { return inPath(job.ParseID(p.ID)) }

// inPath makes a malformed id a 404: nothing is at that address.
func inPath[T any](id T, err error) (T, error) {
	if err != nil {
		return id, problem.New(problem.NotFound, "%w", err)
	}
	return id, nil
}

type getJobParams struct {
	JobPath
	WaitQuery
}

func (a *API) getJob(ctx context.Context, params *getJobParams) (job.Job, error) {
	return a.awaiting(ctx, params.WaitQuery, func() (job.Job, error) { return ofJob(a.service.Job)(ctx, &params.JobPath) })
}

// WorkQuery filters both jobs and batches.
type WorkQuery struct {
	ProjectQuery
	Hook    string      `query:"hook"`
	Trigger job.Trigger `query:"trigger"`
	States  []string    `query:"state,explode" doc:"Any of these states"`
	PeriodQuery
}

func (q WorkQuery) filter() job.Filter {
	filter := job.Filter{Project: q.Project, Hook: q.Hook, Trigger: q.Trigger, Since: q.Since, Until: q.Until}
	for _, state := range splitCommas(q.States) {
		filter.States = append(filter.States, job.State(strings.ToLower(state)))
	}
	return filter
}

// JobFilterQuery filters jobs.
type JobFilterQuery struct {
	WorkQuery
	IDs     []string `query:"id,explode" doc:"Any of these jobs"`
	Batch   string   `query:"batch"`
	Partial bool     `query:"partial" doc:"Only jobs that ended badly after an attempt had started"`
}

func (q JobFilterQuery) filter() (filter job.Filter, err error) {
	filter = q.WorkQuery.filter()
	filter.Partial = q.Partial
	if filter.IDs, err = parseEach("id", q.IDs, job.ParseID); err != nil || q.Batch == "" {
		return filter, err
	}
	if filter.Batch, err = job.ParseBatchID(q.Batch); err != nil {
		return filter, problem.InField("batch", err)
	}
	return filter, nil
}

type (
	jobsQuery struct {
		JobFilterQuery
		PageQuery
	}
	batchesQuery struct {
		WorkQuery
		PageQuery
	}
)

func (a *API) listJobs(ctx context.Context, query *jobsQuery) (none service.List[job.Job], err error) {
	filter, err := query.filter()
	if err != nil {
		return none, err
	}
	return listed(a.service.Jobs(ctx, filter, query.page()))
}

func (a *API) listBatches(ctx context.Context, query *batchesQuery) (service.List[job.Batch], error) {
	return listed(a.service.Batches(ctx, query.filter(), query.page()))
}
