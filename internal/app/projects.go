package app

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

// Projects implements service.Projects.
func (a *App) Projects(ctx context.Context, request service.ProjectsRequest) ([]service.Project, error) {
	c := a.latest(ctx)
	return a.store.Get(ctx, func(v *store.View) (projects []service.Project) {
		for _, project := range c.projects {
			view := service.Project{
				Name: project.Name, Timezone: project.Location.String(),
				Repos: describeRepos(v, project), Hooks: []service.Hook{}, Warnings: c.warnings(v, project),
			}
			if !request.Brief {
				for _, name := range slices.Sorted(maps.Keys(project.Hooks)) {
					view.Hooks = append(view.Hooks, c.describeHook(project.Hooks[name]))
				}
			}
			projects = append(projects, view)
		}
		return projects
	})
}

func describeRepos(v *store.View, project *config.Project) []service.Repo {
	repos := []service.Repo{}
	for _, name := range slices.Sorted(maps.Keys(project.Repos)) {
		health := v.RepoHealth(store.Qualify(project.Name, name))
		repos = append(repos, service.Repo{Name: name, LookedAt: health.Looked, Error: health.Error})
	}
	return repos
}

func (c *catalog) warnings(v *store.View, project *config.Project) (warnings []service.Warning) {
	if c.refused {
		// The reason may quote any project's file, so it stays in the log.
		warnings = append(warnings, service.Warning{
			Message: "an edit of the project files was refused, and the last good ones stay in force: run `ecluse check`",
			Phrase:  job.Phrase{Code: "project.refused"},
		})
	}
	var differing []string
	for _, node := range v.Nodes() {
		if digest := node.Digests[project.Name]; node.All && digest != "" && digest != project.Digest {
			differing = append(differing, node.Name)
		}
	}
	if nodes := strings.Join(differing, ", "); len(differing) > 0 {
		warnings = append(warnings, service.Warning{
			Message: "the project file differs on " + nodes + ": all nodes keep to the limits that were loaded last",
			Phrase:  job.Phrase{Code: "project.differs"}.With("project", project.Name).With("nodes", nodes),
		})
	}
	return warnings
}

func (c *catalog) describeHook(hook *config.Hook) service.Hook {
	view := service.Hook{
		Name: hook.Name, Action: hook.Action, Queue: hook.Queue, Triggers: []string{}, Retry: local.RetryView(c.retryOf(hook).Policy),
		Timeout: units.FormatDuration(hook.Timeout), Then: hook.Then, OnCancel: hook.OnCancel, OnFailure: hook.OnFailure,
	}
	if hook.On.Push != nil {
		view.Triggers = append(view.Triggers, "push")
	}
	if hook.On.Schedule != nil {
		view.Triggers = append(view.Triggers, "schedule")
	}
	if hook.On.Alert != nil {
		view.Triggers = append(view.Triggers, "alert")
	}
	return view
}
