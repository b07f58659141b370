package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
)

// Single simulates the push of one revision, or of the default branch's tip,
// for a test run. No filter applies, and the commit does not count as done.
// The hook's Push may be nil.
func Single(ctx context.Context, repo *gitrepo.Repo, hook Hook, revision string) (job.Spec, error) {
	hook.Push = cmp.Or(hook.Push, &config.Push{})
	refs, err := repo.Sync(ctx)
	if err != nil {
		return job.Spec{}, err
	}
	if revision == "" {
		if revision, err = FindBranch(repo, refs, ""); err != nil {
			return job.Spec{}, err
		}
	}
	id, err := repo.Resolve(ctx, revision)
	if err != nil {
		return job.Spec{}, err
	}
	pushed, err := headOf(ctx, repo, refs, hook, revision, id)
	if err != nil {
		return job.Spec{}, err
	}
	var push *job.Push
	err = each(repo.Commits(ctx, []string{id}), func(_ int, commit gitrepo.Commit) error {
		if push = commitPush(repo, pushed, commit); push.Tag != "" {
			push = tagPush(repo, pushed, commit)
		}
		return nil
	})
	if err != nil {
		return job.Spec{}, err
	}
	return job.Spec{Hook: hook.Name, Title: Title(push), Origin: job.Origin{Push: push}}, nil
}

// headOf picks the ref to push a commit to: the one that the revision names,
// else a branch that holds it, the hook's own and the default first.
func headOf(ctx context.Context, repo *gitrepo.Repo, refs gitrepo.Refs, hook Hook, revision, id string) (*head, error) {
	for _, ref := range []string{revision, gitrepo.TagPrefix + revision, gitrepo.BranchPrefix + revision} {
		if _, tag := shortNames(ref); refs.IDs[ref] == id && (tag == "" || len(hook.Tags) > 0) {
			return &head{ref: ref, tip: id}, nil
		}
	}
	holders, err := repo.BranchesWith(ctx, id)
	if slices.Contains(holders, refs.Default) {
		holders = slices.Insert(holders, 0, refs.Default)
	}
	ref := append(append(filter(holders, hook.watches), holders...), "")[0]
	return &head{ref: cmp.Or(ref, gitrepo.Detached), tip: cmp.Or(refs.IDs[ref], id)}, err
}

// FindBranch returns the full name of a branch, or of the default one for "".
func FindBranch(repo *gitrepo.Repo, refs gitrepo.Refs, name string) (string, error) {
	ref := gitrepo.BranchPrefix + strings.TrimPrefix(name, gitrepo.BranchPrefix)
	switch {
	case name == "" && refs.Default != "":
		return refs.Default, nil
	case refs.IDs[ref] != "":
		return ref, nil
	case len(refs.IDs) == 0 && refs.Default == "":
		return "", problem.New(problem.Invalid, "repo %s has no commits yet", repo.Name())
	case name == "":
		return "", problem.New(problem.Invalid, "repo %s has no default branch: name one", repo.Name())
	}
	var names []string
	for _, known := range refs.Branches() {
		names = append(names, ShortName(known))
	}
	return "", problem.New(problem.Invalid, "repo %s has no branch %q%s", repo.Name(), name, spelling.Suggest(name, names))
}
