package plan

import (
	"context"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
)

// Sighting is where a ref was last seen, and since when it had stood there.
type Sighting struct {
	ID    string
	Since time.Time
}

// Pushed streams the jobs for all that has changed from seen, which is keyed by
// full ref name, to refs. A deleted ref gives none.
func Pushed(ctx context.Context, repo *gitrepo.Repo, hooks []Hook, seen map[string]Sighting, refs gitrepo.Refs) Specs {
	return stream(func(emit func(job.Spec) error) error {
		c := &change{repo: repo, seen: seen, emit: emit}
		if err := c.findMoves(ctx, hooks, refs); err != nil {
			return err
		}
		for _, group := range byBranches(filter(hooks, func(hook Hook) bool { return !hook.PerPush })) {
			if err := c.emitPerCommit(ctx, group); err != nil {
				return err
			}
		}
		for _, branch := range c.branches {
			concerned := filter(hooks, func(hook Hook) bool { return hook.PerPush && hook.watches(branch.ref) })
			if err := c.emitPerPush(ctx, concerned, branch); err != nil {
				return err
			}
		}
		return c.emitTags(ctx, hooks)
	})
}

// change is the difference between two sights of a repo.
type change struct {
	repo *gitrepo.Repo
	seen map[string]Sighting
	emit func(job.Spec) error
	// branches and tags are those that moved or appeared, and that a hook watches.
	branches, tags []*head
	// known holds the seen branches' tips, and the new tags' ids, that are commits here.
	known map[string]bool
}

func (c *change) findMoves(ctx context.Context, hooks []Hook, refs gitrepo.Refs) error {
	moves := func(names []string) (heads []*head) {
		for _, ref := range names {
			if c.seen[ref].ID != refs.IDs[ref] && slices.ContainsFunc(hooks, func(hook Hook) bool { return hook.watches(ref) }) {
				heads = append(heads, &head{ref: ref, before: c.seen[ref].ID, tip: refs.IDs[ref]})
			}
		}
		return heads
	}
	c.branches, c.tags = moves(refs.Branches()), moves(refs.Tags())
	if len(c.branches)+len(c.tags) == 0 {
		return nil
	}
	if err := c.checkKnown(ctx); err != nil {
		return err
	}
	for _, branch := range filter(c.branches, func(h *head) bool { return h.before != "" }) {
		if !c.known[branch.before] {
			branch.forced, branch.lostSince = true, c.seen[branch.ref].Since
			continue
		}
		forward, err := c.repo.IsAncestor(ctx, branch.before, branch.tip)
		if err != nil {
			return err
		}
		branch.forced = !forward
	}
	return nil
}

func (c *change) checkKnown(ctx context.Context) (err error) {
	needed := append(tips(c.tags), c.seenBranches(func(string, string) bool { return true })...)
	if c.known, err = c.repo.Known(ctx, needed); err != nil {
		return err
	}
	var lost []string
	for _, branch := range c.branches {
		if branch.before != "" && !c.known[branch.before] {
			lost = append(lost, branch.before)
		}
	}
	if len(lost) > 0 {
		c.repo.Recover(ctx, lost)
		c.known, err = c.repo.Known(ctx, needed)
	}
	return err
}

// seenBranches lists the ids at which the branches that keep accepts were seen.
func (c *change) seenBranches(keep func(ref, id string) bool) (tips []string) {
	for ref, sighting := range c.seen {
		if branch, _ := shortNames(ref); branch != "" && keep(ref, sighting.ID) {
			tips = append(tips, sighting.ID)
		}
	}
	return tips
}

func (c *change) readable(_, id string) bool { return c.known[id] }

// emitPerCommit gives hooks the commits that are new to the branches they
// watch. A new branch brings only those that are new to the repo.
func (c *change) emitPerCommit(ctx context.Context, hooks []Hook) error {
	watches := hooks[0].watches
	moved := filter(c.branches, func(h *head) bool { return watches(h.ref) && h.before != "" })
	created := filter(c.branches, func(h *head) bool { return watches(h.ref) && h.before == "" })
	for _, part := range []struct {
		heads    []*head
		excluded []string
	}{
		{moved, c.seenBranches(func(ref, id string) bool { return c.known[id] && watches(ref) })},
		{created, append(c.seenBranches(c.readable), tips(moved)...)},
	} {
		picks, err := trace(ctx, c.repo, part.heads, part.excluded, brought)
		if err == nil {
			err = emitCommits(ctx, c.repo, picks, hooks, func(int, int) bool { return true }, c.emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func brought(node gitrepo.Node, branch *head) bool {
	return node.ID == branch.tip || !node.Date.Before(branch.lostSince)
}

// emitTags makes one job for each new or moved tag of a commit. Paths do not
// filter tags, and a commit that a hook has done does not stop its tag.
func (c *change) emitTags(ctx context.Context, hooks []Hook) error {
	tags := filter(c.tags, func(tag *head) bool { return c.known[tag.tip] })
	return each(c.repo.Commits(ctx, tips(tags)), func(i int, commit gitrepo.Commit) error {
		push := tagPush(c.repo, tags[i], commit)
		for _, hook := range filter(hooks, func(hook Hook) bool { return hook.watches(push.Ref) }) {
			if err := c.emit(hook.spec(push)); err != nil {
				return err
			}
		}
		return nil
	})
}

func tagPush(repo *gitrepo.Repo, tag *head, commit gitrepo.Commit) *job.Push {
	push := tag.push(repo, tag.before, tag.tip)
	push.Forced = tag.before != ""
	list(push, commit)
	return push
}
