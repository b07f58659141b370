package plan

import (
	"context"
	"slices"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
)

// emitPerPush gives each hook one job for the move of a branch, in any direction.
func (c *change) emitPerPush(ctx context.Context, hooks []Hook, branch *head) error {
	if len(hooks) == 0 {
		return nil
	}
	excluded := []string{branch.before}
	if !c.known[branch.before] {
		excluded = c.seenBranches(c.readable)
	}
	picks, err := trace(ctx, c.repo, []*head{branch}, excluded, brought)
	if err != nil {
		return err
	}
	push, err := wholePush(ctx, c.repo, branch, picks)
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		touched, err := c.touches(ctx, hook, branch, picks)
		if touched {
			err = c.emit(hook.spec(push))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// touches applies a path filter to what differs between the two ends of a move
// or, for a new branch, to its new commits.
func (c *change) touches(ctx context.Context, hook Hook, branch *head, picks []pick) (bool, error) {
	switch {
	case len(hook.Paths) == 0 || !branch.lostSince.IsZero():
		return true, nil
	case branch.before != "":
		return hook.touchedBetween(ctx, c.repo, branch.before, branch.tip)
	}
	for commit, err := range c.repo.Commits(ctx, ids(picks)) {
		if err != nil {
			return false, err
		}
		if touched, err := hook.touchedBy(ctx, c.repo, commit); touched || err != nil {
			return touched, err
		}
	}
	return false, nil
}

// wholePush lists as many of the newest commits as fit, parents first.
func wholePush(ctx context.Context, repo *gitrepo.Repo, branch *head, picks []pick) (*job.Push, error) {
	push, room := branch.push(repo, branch.before, branch.tip), eventRoom
	for commit, err := range repo.Commits(ctx, ids(picks[:min(len(picks), MaxPushCommits)])) {
		if err != nil {
			return nil, err
		}
		if room -= size(commit); room < 0 {
			break
		}
		list(push, commit)
	}
	slices.Reverse(push.Commits)
	push.Truncated = push.Truncated || len(push.Commits) < len(picks)
	return push, nil
}
