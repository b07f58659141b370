package gitrepo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/ecluse/ecluse/internal/problem"
)

// Resolve returns the id of the commit that a revision, as users type it, names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	if revision != "" && !strings.ContainsFunc(revision, unicode.IsControl) {
		// Peeling comes second, as a revision such as ":/text" takes no suffix.
		object, err := r.lookUp(ctx, []string{revision}, "")
		if err == nil && object[0] != "" {
			object, err = r.lookUp(ctx, object, "^{commit}")
		}
		if err != nil {
			return "", err
		}
		if object[0] != "" {
			return object[0], nil
		}
	}
	return "", r.problem(problem.Invalid, "%q does not name one commit; give a branch, a tag or a commit id", revision)
}

// Known returns those of ids that are commits on this machine.
func (r *Repo) Known(ctx context.Context, ids []string) (map[string]bool, error) {
	found, err := r.lookUp(ctx, ids, "^{commit}")
	known := make(map[string]bool, len(found))
	for _, id := range found {
		if id != "" {
			known[id] = true
		}
	}
	return known, err
}

// lookUp returns an id for each name with its suffix, or "" where there is none.
func (r *Repo) lookUp(ctx context.Context, names []string, suffix string) ([]string, error) {
	ids := make([]string, len(names))
	if len(names) == 0 || !r.local() && !exists(r.source.Mirror) {
		return ids, nil
	}
	for i, name := range names {
		ids[i] = name + suffix
	}
	answers, err := r.git("cat-file", "--batch-check=%(objectname)").feed(ids).output(ctx)
	clear(ids)
	for i, answer := range strings.SplitN(answers, "\n", len(ids)) {
		if isID(answer) {
			ids[i] = answer
		}
	}
	return ids, err
}

// Need makes a commit readable, and fetches only if it is not. A job may run on
// another node than the one that planned it.
func (r *Repo) Need(ctx context.Context, id string) error {
	if !isID(id) {
		return r.problem(problem.Invalid, "%q is not a whole commit id", id)
	}
	for _, obtain := range []func() error{
		func() error { return nil },
		func() error { _, err := r.Sync(ctx); return err },
		func() error { r.Recover(ctx, []string{id}); return nil },
	} {
		if err := obtain(); err != nil {
			return err
		}
		if known, err := r.Known(ctx, []string{id}); err != nil || known[id] {
			return err
		}
	}
	return r.problem(problem.NotFound, "commit %s is no longer in the repository; a forced push may have dropped it", id)
}

// IsAncestor reports whether the history of descendant holds ancestor.
func (r *Repo) IsAncestor(ctx context.Context, ancestor, descendant string) (bool, error) {
	return r.git("merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant).ask(ctx)
}

// Related reports whether two commits have any history in common.
func (r *Repo) Related(ctx context.Context, a, b string) (bool, error) {
	return r.git("merge-base", "--end-of-options", a, b).ask(ctx)
}

// ShallowEdge maps the commits at which a shallow clone's history stops to the
// parents that it lacks. It is empty for a whole repository.
func (r *Repo) ShallowEdge(ctx context.Context) (map[string][]string, error) {
	common, err := r.commonDir(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := readShallow(common)
	if err != nil {
		return nil, err
	}
	edge := map[string][]string{}
	for id := range strings.FieldsSeq(string(listed)) {
		raw, err := r.git("cat-file", "commit", id).output(ctx)
		if err != nil {
			return nil, err
		}
		header, _, _ := strings.Cut(raw, "\n\n")
		for line := range strings.SplitSeq(header, "\n") {
			if parent, found := strings.CutPrefix(line, "parent "); found {
				edge[id] = append(edge[id], parent)
			}
		}
	}
	return edge, nil
}

func readShallow(commonDir string) ([]byte, error) {
	listed, err := os.ReadFile(filepath.Join(commonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return listed, err
}

// commonDir is the folder that holds the objects, which linked worktrees share.
func (r *Repo) commonDir(ctx context.Context) (string, error) {
	gitDir, err := r.gitDir()
	if err != nil || exists(filepath.Join(gitDir, "objects")) {
		return gitDir, err
	}
	return r.git("rev-parse", "--path-format=absolute", "--git-common-dir").output(ctx)
}

// Holds reports whether path, on this machine, lies in this very repository.
func (r *Repo) Holds(ctx context.Context, path string) bool {
	if !r.local() {
		return false
	}
	var folders [2]fs.FileInfo
	for i, repo := range []*Repo{r, {path: absolute(path)}} {
		common, err := repo.commonDir(ctx)
		if err != nil {
			return false
		}
		folders[i], _ = os.Stat(common)
	}
	return os.SameFile(folders[0], folders[1])
}

// BranchesWith lists the full names of the branches whose history holds a commit.
func (r *Repo) BranchesWith(ctx context.Context, id string) ([]string, error) {
	names, err := r.git("for-each-ref", "--format=%(refname)", "--contains="+id, BranchPrefix).output(ctx)
	return strings.FieldsFunc(names, func(c rune) bool { return c == '\n' }), err
}
