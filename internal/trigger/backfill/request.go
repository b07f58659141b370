package backfill

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// The defaults of a request.
const (
	defaultSince = "7d"
	defaultMax   = 50
)

func invalid(field, format string, args ...any) error {
	return problem.InField(field, problem.New(problem.Invalid, format, args...))
}

func windowOf(request service.BackfillRequest, now time.Time, zone *time.Location) (window job.Window, err error) {
	since := cmp.Or(strings.TrimSpace(request.Since), defaultSince)
	if window.From, err = calendar.ParseSince(since, now, zone); err != nil {
		return window, invalid("since", "since: %w", err)
	}
	if window.To, err = calendar.ParseUntil(request.Until, now, zone); err != nil {
		return window, invalid("until", "until: %w", err)
	}
	if !window.To.IsZero() && window.To.Before(window.From) {
		return window, invalid("since", "the window ends (until %s) before it starts (since %s): give an earlier since, or \"all\"",
			request.Until, since)
	}
	return window, nil
}

func maxOf(request service.BackfillRequest) (int, error) {
	switch {
	case request.Max == nil:
		return defaultMax, nil
	case *request.Max < 0:
		return 0, invalid("max", "max cannot be negative: give a number of commits, or 0 for no cap")
	default:
		return *request.Max, nil
	}
}

// hooksOf returns the hooks to run for each repo that has any.
func hooksOf(project *config.Project, request service.BackfillRequest) (map[string][]plan.Hook, error) {
	if err := checkNames(project, request); err != nil {
		return nil, err
	}
	chosen := map[string][]plan.Hook{}
	var leftOut []string
	for repo := range project.Repos {
		if len(request.Repos) > 0 && !slices.Contains(request.Repos, repo) {
			continue
		}
		for _, hook := range plan.Hooks(project, repo) {
			switch {
			case slices.Contains(request.Hooks, hook.Name), len(request.Hooks) == 0 && hook.Backfill && !tagsOnly(hook.Push):
				chosen[repo] = append(chosen[repo], hook)
			case len(request.Hooks) == 0 && !tagsOnly(hook.Push):
				leftOut = append(leftOut, hook.Name)
			}
		}
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case len(leftOut) > 0:
		return nil, invalid("hooks", "no hook takes part in backfills unless it is named: name one, such as %s", slices.Min(leftOut))
	default:
		return nil, invalid("hooks", "project %s has no hook that a push to a branch of these repos starts: add \"on: {push: {}}\" to one", project.Name)
	}
}

func checkNames(project *config.Project, request service.BackfillRequest) error {
	if request.AllBranches && len(request.Branches) > 0 {
		return invalid("branches", "name some branches or ask for all of them, not both")
	}
	for _, name := range request.Repos {
		if project.Repos[name] == nil {
			return invalid("repos", "project %s has no repo %q%s", project.Name, name, spelling.Suggest(name, slices.Collect(maps.Keys(project.Repos))))
		}
	}
	for _, name := range request.Hooks {
		switch hook := project.Hooks[name]; {
		case hook == nil:
			return invalid("hooks", "project %s has no hook %q%s", project.Name, name, spelling.Suggest(name, slices.Collect(maps.Keys(project.Hooks))))
		case hook.On.Push == nil:
			return invalid("hooks", "pushes do not start hook %s: add \"on: {push: {}}\" to it, or try it with \"ecluse run %s --commit HEAD\"", name, name)
		case tagsOnly(hook.On.Push):
			return invalid("hooks", "only tags start hook %s, and a backfill covers branches: use \"ecluse run %s --commit TAG\"", name, name)
		case len(request.Repos) > 0 && !slices.ContainsFunc(request.Repos, func(repo string) bool { return slices.Contains(hook.On.Push.Repos, repo) }):
			return invalid("repos", "hook %s watches only %s", name, strings.Join(hook.On.Push.Repos, ", "))
		}
	}
	return nil
}

func tagsOnly(push *config.Push) bool { return len(push.Branches) == 0 && len(push.Tags) > 0 }
