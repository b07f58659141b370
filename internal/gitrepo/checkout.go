package gitrepo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Checkout fills dir, which is empty or absent, with the files of a commit.
// The tree is a repository of its own that borrows the objects, so git commands
// work in it, nothing done there reaches the source, and deleting it is enough.
func (r *Repo) Checkout(ctx context.Context, commit, dir string) error {
	if err := r.Need(ctx, commit); err != nil {
		return err
	}
	dir = absolute(dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	inTree := func(args ...string) error {
		step := r.git(args...)
		step.gitDir, step.env = gitDir, []string{"GIT_WORK_TREE=" + dir}
		step.config = []string{"init.defaultRefFormat", "files"}
		return step.run(ctx)
	}
	if err := inTree("init", "--quiet", "--template=", "--object-format="+objectFormat(commit)); err != nil {
		return err
	}
	if err := r.lendHistory(ctx, gitDir); err != nil {
		return err
	}
	if err := inTree("read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(commit+"\n"), 0o600)
}

// lendHistory shows the objects, branches and tags to the repository at gitDir.
func (r *Repo) lendHistory(ctx context.Context, gitDir string) error {
	common, err := r.commonDir(ctx)
	if err != nil {
		return err
	}
	refs, err := r.git("for-each-ref", "--format=%(objectname) %(refname)", BranchPrefix, TagPrefix).output(ctx)
	if err != nil {
		return err
	}
	shallow, err := readShallow(common)
	if err != nil {
		return err
	}
	for name, content := range map[string]string{
		"objects/info/alternates": filepath.Join(common, "objects"),
		"packed-refs":             refs,
		"shallow":                 strings.TrimSpace(string(shallow)),
	} {
		if content == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(gitDir, name), []byte(content+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}
