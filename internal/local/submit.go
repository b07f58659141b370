package local

import (
	"context"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// Target resolves the project of a hook that is about to be given work.
func (s *Service) Target(project, hook string) (string, error) {
	project, err := s.catalog.Resolve(project)
	if err != nil {
		return "", err
	}
	return project, s.catalog.Ready(project, hook)
}

// Submit implements service.Submitter.
func (s *Service) Submit(ctx context.Context, request service.JobRequest) (job.Job, error) {
	project, err := s.Target(request.Project, request.Hook)
	if err != nil {
		return job.Job{}, err
	}
	return s.engine.Submit(ctx, project, job.Spec{Hook: request.Hook, Options: request.Options}, request.IdempotencyKey)
}

// SubmitBatch implements service.Submitter.
func (s *Service) SubmitBatch(ctx context.Context, request service.BatchRequest) (job.Batch, error) {
	project, err := s.Target(request.Project, request.Hook)
	if err != nil {
		return job.Batch{}, err
	}
	return s.engine.SubmitBatchOnce(ctx, engine.Submission{
		Project: project, Trigger: job.TriggerSubmit, Title: request.Hook,
		Jobs: func(yield func(job.Spec, error) bool) {
			for options, err := range request.Jobs {
				if !yield(job.Spec{Hook: request.Hook, Options: options}, err) {
					return
				}
			}
		},
	}, request.Hook, request.IdempotencyKey)
}

// TestRun queues one job of a project as a batch of its own.
func (s *Service) TestRun(ctx context.Context, project string, spec job.Spec) (job.Batch, error) {
	receipt, err := s.engine.SubmitBatch(ctx, engine.Submission{
		Project: project, Trigger: job.TriggerRun, Title: spec.Hook, Jobs: engine.Specs(spec),
	})
	return receipt.Batch, err
}
