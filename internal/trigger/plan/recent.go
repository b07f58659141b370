package plan

import (
	"context"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

// Scope is the part of a repo's history that a backfill covers.
type Scope struct {
	Refs gitrepo.Refs
	// Branches holds full names. A commit belongs to the first that holds it.
	Branches []string
	// Window bounds the committer's date, with both ends included.
	Window job.Window
	// Max caps the commits for each hook, after its filters. Zero is no cap.
	Max int
}

// Selection is the recent commits of hooks that watch the same branches.
type Selection struct {
	Hooks []Hook
	// Branches are the short names of those in scope that the hooks watch.
	Branches []string
	// Capped counts, for each hook, the commits that the cap left out.
	Capped []int64

	repo  *gitrepo.Repo
	picks []pick
	// wanted tells, for each hook and pick, whether the cap lets it in.
	wanted [][]bool
}

// Recent selects the commits of a backfill. It reads files only where a cap
// must be counted through a path filter.
func Recent(ctx context.Context, repo *gitrepo.Repo, hooks []Hook, scope Scope) ([]*Selection, error) {
	edge, err := repo.ShallowEdge(ctx)
	if err != nil {
		return nil, err
	}
	var selections []*Selection
	for _, group := range byBranches(hooks) {
		s := &Selection{Hooks: group, Branches: []string{}, repo: repo}
		var heads []*head
		for _, ref := range filter(scope.Branches, group[0].watches) {
			heads = append(heads, &head{ref: ref, tip: scope.Refs.Tip(ref)})
			s.Branches = append(s.Branches, ShortName(ref))
		}
		var cutAt time.Time
		s.picks, err = trace(ctx, repo, heads, nil, func(node gitrepo.Node, _ *head) bool {
			recent := !node.Date.Before(scope.Window.From)
			if recent && edge[node.ID] != nil && node.Date.After(cutAt) {
				cutAt = node.Date
			}
			return recent && (scope.Window.To.IsZero() || !node.Date.After(scope.Window.To))
		})
		if err != nil {
			return nil, err
		}
		if !cutAt.IsZero() {
			return nil, problem.New(problem.Invalid, "repo %s is a shallow clone, and the window reaches past its history: "+
				"run \"git fetch --unshallow\" in it, or start the window at %s", repo.Name(), cutAt.Add(time.Second).Format(time.RFC3339))
		}
		if err := s.applyCap(ctx, scope.Max); err != nil {
			return nil, err
		}
		selections = append(selections, s)
	}
	return selections, nil
}

func (s *Selection) applyCap(ctx context.Context, limit int) error {
	s.Capped = make([]int64, len(s.Hooks))
	for range s.Hooks {
		s.wanted = append(s.wanted, slices.Repeat([]bool{true}, len(s.picks)))
	}
	if limit == 0 || len(s.picks) <= limit {
		return nil
	}
	if slices.ContainsFunc(s.Hooks, func(hook Hook) bool { return len(hook.Paths) > 0 }) {
		err := each(s.repo.Commits(ctx, ids(s.picks)), func(place int, commit gitrepo.Commit) (err error) {
			for i := 0; i < len(s.Hooks) && err == nil; i++ {
				s.wanted[i][place], err = s.Hooks[i].touchedBy(ctx, s.repo, commit)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for hook, wanted := range s.wanted {
		room := limit
		for place, passes := range wanted {
			if passes && room == 0 {
				wanted[place] = false
				s.Capped[hook]++
			} else if passes {
				room--
			}
		}
	}
	return nil
}

// Candidates lists the Once of every job that Specs may give the hook at that index.
func (s *Selection) Candidates(hook int) []string {
	var once []string
	for place, pick := range s.picks {
		if s.wanted[hook][place] {
			once = append(once, Once(s.repo.Name(), pick.id))
		}
	}
	return once
}

// Specs streams the jobs, oldest commit first.
func (s *Selection) Specs(ctx context.Context) Specs {
	return stream(func(emit func(job.Spec) error) error {
		return emitCommits(ctx, s.repo, s.picks, s.Hooks, func(hook, place int) bool { return s.wanted[hook][place] }, emit)
	})
}
