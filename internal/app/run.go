package app

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// Run implements service.Submitter.
func (a *App) Run(ctx context.Context, request service.RunRequest) (job.Batch, error) {
	project, err := a.latest(ctx).project(request.Project)
	if err != nil {
		return job.Batch{}, err
	}
	if err := a.Ready(project.Name, request.Hook); err != nil {
		return job.Batch{}, err
	}
	hook, err := findHook(project, request.Hook)
	if err != nil {
		return job.Batch{}, err
	}
	spec := job.Spec{Hook: hook.Name, Input: request.Input}
	if request.Commit == "" && request.Repo == "" {
		if batch, scheduled, err := a.Rehearse(ctx, project.Name, spec); scheduled || err != nil {
			return batch, err
		}
	}
	if request.Commit != "" || request.Repo != "" || hook.On.Push != nil {
		if spec, err = a.simulatePush(ctx, project, hook, request); err != nil {
			return job.Batch{}, err
		}
	}
	spec.Input = request.Input
	return a.TestRun(ctx, project.Name, spec)
}

func (a *App) simulatePush(ctx context.Context, project *config.Project, hook *config.Hook, request service.RunRequest) (job.Spec, error) {
	names := slices.Sorted(maps.Keys(project.Repos))
	switch {
	case request.Repo != "":
		names = []string{request.Repo}
	case hook.On.Push != nil:
		names = hook.On.Push.Repos
	}
	switch {
	case len(names) == 0:
		return job.Spec{}, problem.New(problem.Invalid, "project %q has no repo to take a commit from: add one under repos", project.Name)
	case len(names) > 1 && request.Commit != "":
		return job.Spec{}, problem.InField("repo", problem.New(problem.Invalid,
			"say with --repo which repo holds the commit: %s", strings.Join(names, ", ")))
	}
	repo, err := a.repos(project).open(names[0])
	if err != nil {
		return job.Spec{}, err
	}
	return plan.Single(ctx, repo, plan.Hook{Name: hook.Name, Push: hook.On.Push}, request.Commit)
}
