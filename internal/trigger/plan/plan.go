// Package plan turns commits into jobs. Pushes, backfills, test runs and
// schedules all come through it, so a hook gets the same event from each.
//
// Planning takes two passes. The first walks history and keeps only ids; the
// second streams the chosen commits with their files, so memory does not grow
// with what they hold.
package plan

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
)

// Specs is a stream of jobs. An error is its last item.
type Specs = iter.Seq2[job.Spec, error]

// Hook is a hook that pushes start.
type Hook struct {
	Name string
	*config.Push
}

// Hooks lists, by name, the hooks that watch a repo.
func Hooks(project *config.Project, repo string) []Hook {
	var hooks []Hook
	for _, name := range slices.Sorted(maps.Keys(project.Hooks)) {
		if push := project.Hooks[name].On.Push; push != nil && slices.Contains(push.Repos, repo) {
			hooks = append(hooks, Hook{name, push})
		}
	}
	return hooks
}

// Once names a commit in the record of what each hook has done.
func Once(repo, commit string) string { return repo + ":" + commit }

// watches reports whether a move of the ref concerns the hook.
func (h Hook) watches(ref string) bool {
	branch, tag := shortNames(ref)
	switch {
	case tag != "":
		return h.MatchTag(tag)
	case branch != "":
		return h.MatchBranch(branch)
	default:
		return h.MatchBranch(gitrepo.Detached)
	}
}

// byBranches groups the hooks that watch the same branches, and so can share
// one reading of history.
func byBranches(hooks []Hook) [][]Hook {
	var groups [][]Hook
	for _, hook := range hooks {
		i := slices.IndexFunc(groups, func(group []Hook) bool {
			return slices.Equal(group[0].Branches, hook.Branches) && slices.Equal(group[0].Tags, hook.Tags)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], hook)
	}
	return groups
}

// touchedBy applies the hook's path filter to a commit. One whose files cannot
// be known passes.
func (h Hook) touchedBy(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Commit) (bool, error) {
	switch {
	case len(h.Paths) == 0 || commit.Shallow, slices.ContainsFunc(commit.Modified, h.Paths.Match),
		slices.ContainsFunc(commit.Added, h.Paths.Match), slices.ContainsFunc(commit.Removed, h.Paths.Match):
		return true, nil
	case !commit.Truncated:
		return false, nil
	default:
		return h.touchedBetween(ctx, repo, firstParent(commit), commit.ID)
	}
}

func (h Hook) touchedBetween(ctx context.Context, repo *gitrepo.Repo, from, to string) (bool, error) {
	for path, err := range repo.ChangedPaths(ctx, from, to) {
		if err != nil || h.Paths.Match(path) {
			return err == nil, err
		}
	}
	return false, nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
