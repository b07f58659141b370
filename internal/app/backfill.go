package app

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/backfill"
)

// Backfill implements service.Submitter.
func (a *App) Backfill(ctx context.Context, request service.BackfillRequest) (done service.Backfill, err error) {
	project, err := a.latest(ctx).project(request.Project)
	if err != nil {
		return done, err
	}
	prepared, err := backfill.Prepare(ctx, backfill.Sources{
		Project: project, Repo: a.repos(project).open, Taken: a.engine.Taken, Now: time.Now(),
	}, request)
	if err != nil {
		return done, err
	}
	if request.DryRun {
		for _, err := range prepared.Specs(ctx) {
			if err != nil {
				return done, err
			}
		}
	} else if done, err = a.queueBackfill(ctx, project.Name, prepared, request.Force); err != nil {
		return done, err
	}
	done.Plan = prepared.Plan()
	done.Plan.LeastSeconds, err = a.leastSeconds(ctx, done.Plan)
	return done, err
}

func (a *App) queueBackfill(ctx context.Context, project string, prepared *backfill.Backfill, force bool) (service.Backfill, error) {
	for _, part := range prepared.Plan().Parts {
		if err := a.Ready(project, part.Hook); err != nil {
			return service.Backfill{}, err
		}
	}
	receipt, err := a.engine.SubmitBatch(ctx, engine.Submission{
		Project: project, Trigger: job.TriggerBackfill, Title: prepared.Title(), Force: force, Jobs: prepared.Specs(ctx),
	})
	return service.Backfill{Batch: &receipt.Batch, Resumed: receipt.Holders}, err
}

// leastSeconds is how long the slowest queue's limits would hold back a plan's last start.
func (a *App) leastSeconds(ctx context.Context, planned service.Plan) (float64, error) {
	starts := map[string]int64{}
	for _, part := range planned.Parts {
		starts[part.Queue] += part.Jobs
	}
	return a.store.Get(ctx, func(v *store.View) (seconds float64) {
		for name, n := range starts {
			q := v.Queue(name)
			seconds = max(seconds, q.Gate.LeastTime(q.Limits, a.store.Now(), n).Seconds())
		}
		return seconds
	})
}
