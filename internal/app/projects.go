package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

// Projects implements service.Projects.
func (a *App) Projects(ctx context.Context) ([]service.Project, error) {
	c := a.latest(ctx)
	return store.Get(ctx, a.store, func(v *store.View) (projects []service.Project) {
		for _, project := range c.projects {
			projects = append(projects, c.describe(v, project))
		}
		return projects
	})
}

func (c *catalog) describe(v *store.View, project *config.Project) service.Project {
	view := service.Project{Name: project.Name, Timezone: project.Location.String(), Repos: []service.Repo{}, Hooks: []service.Hook{}}
	for _, name := range slices.Sorted(maps.Keys(project.Repos)) {
		health := v.RepoHealth(store.Qualify(project.Name, name))
		view.Repos = append(view.Repos, service.Repo{Name: name, LookedAt: health.Looked, Error: health.Error})
	}
	for _, name := range slices.Sorted(maps.Keys(project.Hooks)) {
		view.Hooks = append(view.Hooks, c.describeHook(project.Hooks[name]))
	}
	if c.refusal != nil {
		// The reason may quote any project's file, so it stays in the log.
		view.Warnings = append(view.Warnings,
			"an edit of the project files was refused, and the last good ones stay in force: run `ecluse check`")
	}
	var differing []string
	for _, node := range v.Nodes() {
		if digest := node.Digests[project.Name]; node.All && digest != "" && digest != project.Digest {
			differing = append(differing, node.Name)
		}
	}
	if len(differing) > 0 {
		view.Warnings = append(view.Warnings, fmt.Sprintf(
			"the project file differs on %s: all nodes keep to the limits that were loaded last", strings.Join(differing, ", ")))
	}
	return view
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
