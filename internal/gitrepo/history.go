package gitrepo

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

// What one Commit may hold. A path counts for its length and three more.
const (
	MaxMessageBytes = 64 << 10
	MaxPathBytes    = 2 << 20
)

// Node is a commit's place in history.
type Node struct {
	ID      string
	Parents []string
	// Date is the committer's.
	Date time.Time
}

// Commit is a commit with the files that it changed.
type Commit struct {
	job.Commit
	// Truncated is set when the message or the files are not all there.
	Truncated bool
	// Shallow is set when the files are unknown, because a shallow clone lacks
	// the commit's parents.
	Shallow bool
}

// Walk lists the commits that the tips reach and the excluded do not: newest
// first, but no parent before its children. It reads no files.
func (r *Repo) Walk(ctx context.Context, tips, excluded []string) iter.Seq2[Node, error] {
	if len(tips) == 0 {
		return func(func(Node, error) bool) {}
	}
	revisions := slices.Clone(tips)
	for _, id := range excluded {
		revisions = append(revisions, "^"+id)
	}
	return r.git("rev-list", "--date-order", "--timestamp", "--parents", "--stdin").feed(revisions).records(ctx, readNode)
}

// diffOptions make git list every changed path, once and unquoted.
func diffOptions(more ...string) []string {
	return append([]string{"diff-tree", "-r", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=none"}, more...)
}

// Commits reads the commits with these ids, in that order. Files are listed
// against the first parent, or the empty tree.
func (r *Repo) Commits(ctx context.Context, ids []string) iter.Seq2[Commit, error] {
	return func(yield func(Commit, error) bool) {
		if len(ids) == 0 {
			return
		}
		edge, err := r.ShallowEdge(ctx)
		if err != nil {
			yield(Commit{}, err)
			return
		}
		for part := range slices.Chunk(ids, commitsPerRun) {
			for commit, err := range r.show(ctx, part) {
				if parents, cut := edge[commit.ID]; cut {
					commit.Parents, commit.Added = parents, []string{}
					commit.Truncated, commit.Shallow = true, true
				}
				if !yield(commit, err) || err != nil {
					return
				}
			}
		}
	}
}

// commitsPerRun bounds git's memory, which grows with every commit that it shows.
const commitsPerRun = 10_000

// show makes an error of a commit that git passes over because it is missing.
func (r *Repo) show(ctx context.Context, ids []string) iter.Seq2[Commit, error] {
	return func(yield func(Commit, error) bool) {
		show := r.git(diffOptions("--stdin", "--always", "--root", "--name-status", "--diff-merges=first-parent",
			"--encoding=UTF-8", "--format="+commitFormat)...).feed(ids)
		read := 0
		for commit, err := range show.records(ctx, readCommit) {
			if err == nil && (read == len(ids) || commit.ID != ids[read]) {
				break
			}
			if !yield(commit, err) || err != nil {
				return
			}
			read++
		}
		if read < len(ids) {
			yield(Commit{}, r.problem(problem.NotFound, "commit %s cannot be read; check the repository with git fsck", ids[read]))
		}
	}
}

// ChangedPaths lists every path that differs between two commits. With an empty
// from, it lists those of a root commit.
func (r *Repo) ChangedPaths(ctx context.Context, from, to string) iter.Seq2[string, error] {
	args := diffOptions("--root", "--no-commit-id", "--name-only", "--end-of-options")
	if from != "" {
		args = append(args, from)
	}
	return r.git(append(args, to, "--")...).records(ctx, readField)
}
