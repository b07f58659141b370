package httpapi

import (
	"context"
	"reflect"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func (a *API) routeSubmit() {
	const hook = "POST /projects/{project}/hooks/{hook}"
	a.handleBody(route{"submitJob", hook + "/jobs", "Submit a job"}, a.submit)

	type batchRequest struct {
		Jobs []job.Options `json:"jobs" nullable:"false"`
	}
	batches := a.handle(route{"submitBatch", hook + "/batches", "Submit many jobs, all or none"}, a.submitBatch)
	batches.RequestBody = a.requestBody(reflect.TypeFor[batchRequest]())
	batches.RequestBody.Required = true

	a.handleBody(route{"runHook", hook + "/runs", "Start a test run"},
		func(ctx context.Context, params *HookPath, request service.RunRequest) (job.Batch, error) {
			request.Project, request.Hook = params.project(), params.Hook
			return a.service.Run(ctx, request)
		})
	a.handleBody(route{"backfill", "POST /projects/{project}/backfills", "Run push hooks over recent commits, or plan to"},
		func(ctx context.Context, params *ProjectPath, request service.BackfillRequest) (service.Backfill, error) {
			request.Project = params.project()
			return a.service.Backfill(ctx, request)
		})
}

type submitParams struct {
	HookPath
	WaitQuery
	IdempotencyKey string `header:"Idempotency-Key" doc:"A repeat with the same key returns the same job"`
}

func (a *API) submit(ctx context.Context, params *submitParams, options job.Options) (job.Job, error) {
	return a.awaiting(ctx, params.WaitQuery, func() (job.Job, error) {
		// A long wait must not keep other callers' bodies out.
		defer exchangeOf(ctx).body.release()
		return a.service.Submit(ctx, service.JobRequest{
			Project: params.project(), Hook: params.Hook, Options: options, IdempotencyKey: params.IdempotencyKey,
		})
	})
}

type batchParams struct {
	HookPath
	IdempotencyKey string `header:"Idempotency-Key" doc:"A repeat with the same key returns the same batch"`
}

func (a *API) submitBatch(ctx context.Context, params *batchParams) (job.Batch, error) {
	current := exchangeOf(ctx)
	if err := current.body.open(current.r.ContentLength, maxBatchBytes, a.limits.LongTransfer); err != nil {
		return job.Batch{}, err
	}
	return a.service.SubmitBatch(ctx, service.BatchRequest{
		Project: params.project(), Hook: params.Hook, Jobs: decodeJobs(&current.body), IdempotencyKey: params.IdempotencyKey,
	})
}
