package plan

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

// Coverage says how far a schedule has got along a branch.
type Coverage struct {
	// Branch is empty for the default one.
	Branch string
	// Covered is the tip that an earlier run reached, or empty.
	Covered string
	// Since bounds the committer's date when Covered is empty or has vanished.
	Since time.Time
}

// Backlog is the commits of a branch that a schedule has yet to cover.
type Backlog struct {
	// Tip is the next Covered. It is empty for a repo with no commits.
	Tip   string
	repo  *gitrepo.Repo
	picks []pick
}

// Uncovered fetches, then finds the commits that the covered one does not reach.
func Uncovered(ctx context.Context, repo *gitrepo.Repo, coverage Coverage) (*Backlog, error) {
	refs, err := repo.Sync(ctx)
	if err != nil || len(refs.IDs) == 0 && refs.Default == "" {
		return &Backlog{repo: repo}, err
	}
	ref, err := FindBranch(repo, refs, coverage.Branch)
	if err != nil {
		return nil, err
	}
	branch, since := &head{ref: ref, tip: refs.Tip(ref)}, coverage.Since
	var excluded []string
	if coverage.Covered != "" {
		err = repo.Need(ctx, coverage.Covered)
	}
	if err != nil && problem.KindOf(err) != problem.NotFound {
		return nil, err
	}
	if coverage.Covered != "" && err == nil {
		forward, err := repo.IsAncestor(ctx, coverage.Covered, branch.tip)
		if err != nil {
			return nil, err
		}
		branch.before, branch.forced = coverage.Covered, !forward
		excluded, since = []string{coverage.Covered}, time.Time{}
	}
	picks, err := trace(ctx, repo, []*head{branch}, excluded, func(node gitrepo.Node, _ *head) bool { return !node.Date.Before(since) })
	slices.Reverse(picks)
	return &Backlog{Tip: branch.tip, repo: repo, picks: picks}, err
}

// Chunks streams the commits, parents first, in pushes of at most limit. A push
// holds fewer when more would not fit in an event. Title names each.
func (b *Backlog) Chunks(ctx context.Context, limit int) iter.Seq2[*job.Push, error] {
	return stream(func(emit func(*job.Push) error) error {
		var push *job.Push
		var room int
		err := each(b.repo.Commits(ctx, ids(b.picks)), func(i int, commit gitrepo.Commit) error {
			branch := b.picks[i].head
			if push == nil {
				push, room = branch.push(b.repo, cmp.Or(branch.before, firstParent(commit)), commit.ID), eventRoom
			} else if len(push.Commits) == limit || size(commit) > room {
				if err := emit(push); err != nil {
					return err
				}
				push, room = branch.push(b.repo, push.After, commit.ID), eventRoom
			}
			push.After, room = commit.ID, room-size(commit)
			list(push, commit)
			return nil
		})
		if err != nil || push == nil {
			return err
		}
		return emit(push)
	})
}
