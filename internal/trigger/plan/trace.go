package plan

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
)

// head is a ref whose commits are being planned.
type head struct {
	ref, tip string
	// before is where the ref stood, or empty if it is new.
	before string
	forced bool
	// lostSince is set when before can no longer be read. It is when the ref was
	// seen to reach it, and older commits are taken to have come with it.
	lostSince time.Time
}

// pick is a commit, with the first of the heads that reaches it.
type pick struct {
	id   string
	head *head
}

// trace lists, newest first, the commits that the heads reach, the excluded do
// not, and keep accepts. However many heads there are, it walks history once.
func trace(ctx context.Context, repo *gitrepo.Repo, heads []*head, excluded []string, keep func(gitrepo.Node, *head) bool) ([]pick, error) {
	// Children come before parents, so a commit's head is settled when it comes.
	frontier := map[string]int{}
	reach := func(id string, head int) {
		if earlier, reached := frontier[id]; !reached || head < earlier {
			frontier[id] = head
		}
	}
	for i, head := range heads {
		reach(head.tip, i)
	}
	var picks []pick
	err := each(repo.Walk(ctx, tips(heads), excluded), func(_ int, node gitrepo.Node) error {
		owner := frontier[node.ID]
		delete(frontier, node.ID)
		for _, parent := range node.Parents {
			reach(parent, owner)
		}
		if keep(node, heads[owner]) {
			picks = append(picks, pick{strings.Clone(node.ID), heads[owner]})
		}
		return nil
	})
	return picks, err
}

// emitCommits makes, oldest first, a job for each pick and each hook that wants
// it and whose paths it touches.
func emitCommits(ctx context.Context, repo *gitrepo.Repo, picks []pick, hooks []Hook, wants func(hook, pick int) bool, emit func(job.Spec) error) error {
	var places []int
	var wanted []string
	for place, pick := range slices.Backward(picks) {
		for hook := range hooks {
			if wants(hook, place) {
				places, wanted = append(places, place), append(wanted, pick.id)
				break
			}
		}
	}
	return each(repo.Commits(ctx, wanted), func(n int, commit gitrepo.Commit) error {
		push := commitPush(repo, picks[places[n]].head, commit)
		for i, hook := range hooks {
			if !wants(i, places[n]) {
				continue
			}
			touched, err := hook.touchedBy(ctx, repo, commit)
			if touched {
				spec := hook.spec(push)
				spec.Once = Once(repo.Name(), commit.ID)
				err = emit(spec)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func tips(heads []*head) []string {
	all := make([]string, len(heads))
	for i, head := range heads {
		all[i] = head.tip
	}
	return all
}

func ids(picks []pick) []string {
	all := make([]string, len(picks))
	for i, pick := range picks {
		all[i] = pick.id
	}
	return all
}
