package gitrepo_test

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
)

func open(path string) *gitrepo.Repo { return gitrepo.New(gitrepo.Source{Name: "app", URL: path}) }

func collect[T any](t *testing.T, items iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, item)
	}
	return all
}

func wantProblem(t *testing.T, err error, kind problem.Kind, phrase string) {
	t.Helper()
	if problem.KindOf(err) != kind || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v (%q), want a problem of kind %q that says %q", err, problem.KindOf(err), kind, phrase)
	}
}

// contents maps each file under dir to its bytes.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = string(must.Get(os.ReadFile(path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryShapeOfLocalRepoIsReadAndNeverWritten(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Commit("one", "docs/a.md")
	origin.Commit("two", "docs/a.md")
	origin.Git("tag", "--annotate", "--message=first", "v1")

	const main = "refs/heads/main"
	for name, build := range map[string]func(t *testing.T) (path, wantDefault string){
		"checkout":  func(*testing.T) (string, string) { return origin.Clone().Dir, main },
		"bare":      func(*testing.T) (string, string) { return origin.Clone("--bare").Dir, main },
		"file url":  func(*testing.T) (string, string) { return "file://" + origin.Clone().Dir, main },
		"subfolder": func(*testing.T) (string, string) { return filepath.Join(origin.Clone().Dir, "docs"), main },
		"shallow":   func(*testing.T) (string, string) { return origin.Clone("--depth=1").Dir, main },
		"on a feature branch": func(*testing.T) (string, string) {
			clone := origin.Clone()
			clone.Git("checkout", "-b", "feature", "HEAD~")
			return clone.Dir, main
		},
		"detached": func(*testing.T) (string, string) {
			clone := origin.Clone()
			clone.Git("checkout", "--detach")
			clone.Git("branch", "-D", "main")
			return clone.Dir, gitrepo.Detached
		},
		"bare with HEAD unborn": func(*testing.T) (string, string) {
			clone := origin.Clone("--bare")
			clone.Git("symbolic-ref", "HEAD", "refs/heads/master")
			return clone.Dir, main
		},
		"linked worktree": func(t *testing.T) (string, string) {
			dir := t.TempDir()
			origin.Clone().Git("worktree", "add", "--detach", dir)
			return dir, main
		},
		"sha256": func(t *testing.T) (string, string) {
			repo := gittest.New(t, "--object-format=sha256")
			repo.Commit("two", "docs/a.md")
			repo.Git("tag", "v1")
			return repo.Dir, main
		},
		"another user's": func(t *testing.T) (string, string) {
			dir := origin.Clone().Dir
			if filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, 12345, 12345) }) != nil {
				t.Skip("only root can give files away")
			}
			return dir, main
		},
	} {
		t.Run(name, func(t *testing.T) {
			path, wantDefault := build(t)
			repo := open(path)
			before := contents(t, repo.Dir())

			refs := must.Get(repo.Sync(t.Context()))
			tip := refs.Tip(refs.Default)
			if refs.Default != wantDefault || refs.IDs["refs/tags/v1"] != tip {
				t.Fatalf("refs = %+v, want default %s with v1 at its tip", refs, wantDefault)
			}
			if commits := collect(t, repo.Commits(t.Context(), []string{tip})); commits[0].Message != "two" {
				t.Errorf("tip = %+v", commits)
			}
			tree := filepath.Join(t.TempDir(), "tree")
			if err := repo.Checkout(t.Context(), tip, tree); err != nil {
				t.Fatal(err)
			}
			inside := gittest.Init(t, tree)
			got := []string{
				string(must.Get(os.ReadFile(filepath.Join(tree, "docs/a.md")))), inside.Git("status", "--porcelain"),
				inside.Git("describe", "--tags"), strings.Fields(inside.Git("log", "--format=%s"))[0],
			}
			if diff := cmp.Diff([]string{"two\n", "", "v1", "two"}, got); diff != "" {
				t.Errorf("in the checkout: %s", diff)
			}
			inside.Commit("scribble", "new.txt")
			if diff := cmp.Diff(before, contents(t, repo.Dir())); diff != "" {
				t.Errorf("the repo was written: %s", diff)
			}
		})
	}
}

func TestEmptyRepoHasNoRefs(t *testing.T) {
	t.Parallel()
	empty := gittest.New(t)
	for _, repo := range []*gitrepo.Repo{open(empty.Dir), mirrorOf(t, empty.Serve("").URL, "")} {
		if refs := must.Get(repo.Sync(t.Context())); len(refs.IDs) != 0 || refs.Default != "" {
			t.Errorf("refs = %+v", refs)
		}
		_, err := repo.Resolve(t.Context(), "HEAD")
		wantProblem(t, err, problem.Invalid, "does not name one commit")
	}
}

func TestWrongSourcesAreExplained(t *testing.T) {
	t.Parallel()
	for url, phrase := range map[string]string{
		filepath.Join(t.TempDir(), "absent"): "no such file",
		t.TempDir():                          "is not in a git repository",
		"ext::true":                          "must be an https or ssh address",
		"-oOption:path":                      "must be an https or ssh address",
		"ftp://127.0.0.1/app.git":            "must be an https or ssh address",
		"https://user:pass word@/app.git":    "not a valid address",
	} {
		_, err := mirrorOf(t, url, "").Sync(t.Context())
		wantProblem(t, err, problem.Invalid, phrase)
	}
}

func TestMissingOrOldGitIsExplained(t *testing.T) {
	repo, bin := open(gittest.New(t).Dir), t.TempDir()
	t.Setenv("PATH", bin)
	_, err := repo.Sync(t.Context())
	wantProblem(t, err, problem.Unavailable, "install git 2.31")

	script := "#!/bin/sh\n[ $1 = version ] && echo git version 2.25.1 || exit 129\n"
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err = repo.Sync(t.Context())
	wantProblem(t, err, problem.Unavailable, "too old")
}

func TestResolve(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	first := origin.Commit("first", "a")
	origin.Git("tag", "--annotate", "--message=v1", "v1")
	origin.Git("update-ref", "refs/heads/--all", first)
	origin.Commit("second", "a")
	repo := open(origin.Dir)
	for _, revision := range []string{first, first[:8], "HEAD~1", "v1", "--all", ":/first"} {
		if got := must.Get(repo.Resolve(t.Context(), revision)); got != first {
			t.Errorf("Resolve(%q) = %s, want %s", revision, got, first)
		}
	}
	for _, revision := range []string{"", "nope", "HEAD:a", "HEAD\nHEAD", "--output=x", "v1..main", strings.Repeat("1", 40)} {
		_, err := repo.Resolve(t.Context(), revision)
		wantProblem(t, err, problem.Invalid, "does not name one commit")
	}
}

func TestHolds(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Commit("one", "docs/a.md")
	for path, want := range map[string]bool{
		origin.Dir: true, origin.Dir + "/.git": true, origin.Dir + "/docs": true, origin.Clone().Dir: false, t.TempDir(): false,
	} {
		if got := open(origin.Dir).Holds(t.Context(), path); got != want {
			t.Errorf("Holds(%s) = %t", path, got)
		}
	}
}
