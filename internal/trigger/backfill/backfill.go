// Package backfill runs push hooks over recent commits: it checks a request,
// has the planner select the commits, and accounts for them in a plan.
package backfill

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// Sources is what a backfill reads.
type Sources struct {
	Project *config.Project
	// Repo opens a repo of the project.
	Repo func(name string) (*gitrepo.Repo, error)
	// Taken tells which of these commits a hook has done or has in hand.
	Taken func(ctx context.Context, project, hook string, once []string) (map[string]bool, error)
	Now   time.Time
}

// Backfill is a request whose commits are selected, but not yet read.
type Backfill struct {
	sources    Sources
	request    service.BackfillRequest
	window     job.Window
	selections []selection
	// commits holds the Once of each job that Specs has given.
	commits map[string]struct{}
}

// Prepare checks the request, fetches its repos and selects their commits.
func Prepare(ctx context.Context, sources Sources, request service.BackfillRequest) (*Backfill, error) {
	b := &Backfill{sources: sources, request: request, commits: map[string]struct{}{}}
	var err error
	if b.window, err = windowOf(request, sources.Now, sources.Project.Location); err != nil {
		return nil, err
	}
	limit, err := maxOf(request)
	if err != nil {
		return nil, err
	}
	hooks, err := hooksOf(sources.Project, request)
	if err != nil {
		return nil, err
	}
	// A named branch need only be in one of the repos.
	missing, found := map[string]error{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		repo, err := sources.Repo(name)
		if err != nil {
			return nil, err
		}
		scope := plan.Scope{Window: b.window, Max: limit}
		if scope.Refs, err = repo.Sync(ctx); err != nil {
			return nil, err
		}
		for _, branch := range b.branchNames(scope.Refs) {
			if ref, err := plan.FindBranch(repo, scope.Refs, branch); err != nil {
				missing[branch] = problem.InField("branches", err)
			} else if found[branch] = true; !slices.Contains(scope.Branches, ref) {
				scope.Branches = append(scope.Branches, ref)
			}
		}
		selected, err := plan.Recent(ctx, repo, hooks[name], scope)
		if err != nil {
			return nil, err
		}
		for _, commits := range selected {
			b.add(name, commits)
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(missing)) {
		if !found[branch] {
			return nil, missing[branch]
		}
	}
	return b, nil
}

// branchNames lists the branches to cover, with "" for the default one.
func (b *Backfill) branchNames(refs gitrepo.Refs) []string {
	switch all := refs.Branches(); {
	case len(b.request.Branches) > 0:
		return b.request.Branches
	case b.request.AllBranches && len(all) > 0:
		return all
	default:
		return []string{""}
	}
}

// Title names the backfill's batch.
func (b *Backfill) Title() string {
	var repos []string
	for _, s := range b.selections {
		repos = append(repos, s.repo)
	}
	title := strings.Join(slices.Compact(repos), ", ")
	if b.window.From.IsZero() {
		title += ", all history"
	} else {
		title += " since " + b.window.From.In(b.sources.Project.Location).Format(time.DateOnly)
	}
	if !b.window.To.IsZero() {
		title += " until " + b.window.To.In(b.sources.Project.Location).Format(time.DateOnly)
	}
	return title
}

// Specs streams every job, those to be skipped too, and counts them for Plan.
// It is read once.
func (b *Backfill) Specs(ctx context.Context) plan.Specs {
	return func(yield func(job.Spec, error) bool) {
		for _, s := range b.selections {
			if err := b.findTaken(ctx, s); err != nil {
				yield(job.Spec{}, err)
				return
			}
			for spec, err := range s.Specs(ctx) {
				if err == nil {
					b.commits[spec.Once] = struct{}{}
					s.parts[spec.Hook].count(spec)
				}
				if !yield(spec, err) || err != nil {
					return
				}
			}
		}
	}
}
