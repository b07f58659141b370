package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/trigger/alert"
	"github.com/ecluse/ecluse/internal/trigger/plan"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
)

// declareTriggers brings a project's schedules and alerts into line with its file, if it still has one.
func (a *App) declareTriggers(tx *engine.Tx, c *catalog, name string) error {
	project, gone := c.project(name)
	if gone != nil {
		project = &config.Project{Name: name, Location: time.UTC}
	}
	declared := schedule.Project{
		Name: name, Timezone: project.Location.String(), Schedules: map[string]schedule.Definition{}, History: a.repos(project),
		Secrets: project.Secrets,
	}
	for name, hook := range project.Hooks {
		if on := hook.On.Schedule; on != nil {
			declared.Schedules[name] = schedule.Definition{Spec: on.Spec, Commits: (*schedule.Commits)(on.Commits)}
		}
	}
	alert.Tidy(tx, name, slices.Collect(maps.Keys(project.Repos)))
	return a.Declare(tx, declared)
}

// Uncovered implements schedule.History.
func (r repos) Uncovered(ctx context.Context, commits schedule.Commits, covered string, since time.Time) (schedule.Backlog, error) {
	repo, err := r.open(commits.Repo)
	if err != nil {
		return schedule.Backlog{}, err
	}
	backlog, err := plan.Uncovered(ctx, repo, plan.Coverage{Branch: commits.Branch, Covered: covered, Since: since})
	if err != nil {
		return schedule.Backlog{}, err
	}
	return schedule.Backlog{Tip: backlog.Tip, Jobs: func(yield func(job.Spec, error) bool) {
		for push, err := range backlog.Chunks(ctx, commits.Chunk) {
			if err != nil {
				yield(job.Spec{}, err)
			}
			if err != nil || !yield(job.Spec{Title: plan.Title(push), Origin: job.Origin{Push: push}}, nil) {
				return
			}
		}
	}}, nil
}
