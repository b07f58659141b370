package embedded

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/core"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/sheet"
	"github.com/ecluse/ecluse/internal/units"
)

// Service implements service.Service for a program, which has no repos.
type Service struct {
	*core.Core
	owner *Engine
}

var _ service.Service = (*Service)(nil)

func errNoRepos() error {
	return problem.New(problem.Invalid, "this program's hooks are Go functions, and it watches no repo")
}

// Resolve implements local.Catalog.
func (s *Service) Resolve(project string) (string, error) {
	if project != "" && project != s.owner.project {
		return "", problem.New(problem.NotFound, "there is no project %q: this program has %q", project, s.owner.project)
	}
	return s.owner.project, nil
}

// Ready implements local.Catalog. The engine refuses a hook that no program has declared.
func (*Service) Ready(_, _ string) error { return nil }

// Run implements service.Submitter.
func (s *Service) Run(ctx context.Context, request service.RunRequest) (job.Batch, error) {
	project, err := s.Resolve(request.Project)
	if err != nil {
		return job.Batch{}, err
	}
	if request.Commit != "" || request.Repo != "" {
		return job.Batch{}, errNoRepos()
	}
	spec := job.Spec{Hook: request.Hook, Input: request.Input}
	if batch, scheduled, err := s.Rehearse(ctx, project, spec); scheduled || err != nil {
		return batch, err
	}
	return s.TestRun(ctx, project, spec)
}

// Backfill implements service.Submitter.
func (*Service) Backfill(context.Context, service.BackfillRequest) (service.Backfill, error) {
	return service.Backfill{}, errNoRepos()
}

// Push implements service.Pushes.
func (*Service) Push(context.Context, service.PushRequest) ([]service.Look, error) {
	return nil, errNoRepos()
}

// Search implements service.Searcher.
func (*Service) Search(context.Context, service.SearchRequest) (service.SearchResult, error) {
	return service.SearchResult{}, errNoRepos()
}

// Sheet implements service.Sheets.
func (s *Service) Sheet(ctx context.Context, request service.SheetRequest) (service.Sheet, error) {
	return sheet.Maker{Store: s.Engine.Store(), Source: s}.Sheet(ctx, request)
}

// Projects implements service.Projects.
func (s *Service) Projects(_ context.Context, request service.ProjectsRequest) ([]service.Project, error) {
	project := service.Project{Name: s.owner.project, Timezone: time.UTC.String(), Repos: []service.Repo{}, Hooks: []service.Hook{}}
	if request.Brief {
		return []service.Project{project}, nil
	}
	hooks := *s.owner.hooks.Load()
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		hook := hooks[name]
		view := service.Hook{
			Name: name, Action: "go", Queue: hook.Queue, Triggers: []string{}, Retry: local.RetryView(hook.Retry),
			Timeout: units.FormatDuration(hook.Timeout), Then: hook.Then, OnCancel: hook.OnCancel, OnFailure: hook.OnFailure,
		}
		if hook.Schedule != nil {
			view.Triggers = append(view.Triggers, "schedule")
		}
		project.Hooks = append(project.Hooks, view)
	}
	return []service.Project{project}, nil
}
