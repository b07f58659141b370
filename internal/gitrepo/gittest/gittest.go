// Package gittest builds real git repositories for tests.
package gittest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Repo is a repository in a temporary folder. Its first branch is main.
type Repo struct {
	Dir string
	// Date is given to the next commits. Zero means the present.
	Date time.Time
	t    testing.TB
}

// New runs git init with these options, such as --bare.
func New(t testing.TB, options ...string) *Repo {
	t.Helper()
	return Init(t, t.TempDir(), options...)
}

// Init is New in a folder of the caller's choice.
func Init(t testing.TB, dir string, options ...string) *Repo {
	t.Helper()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	repo := &Repo{Dir: dir, t: t}
	repo.Git(append([]string{"init", "--quiet", "--initial-branch=main"}, options...)...)
	return repo
}

// Clone runs git clone with these options, such as --depth=1.
func (r *Repo) Clone(options ...string) *Repo {
	r.t.Helper()
	clone := &Repo{Dir: r.t.TempDir(), t: r.t}
	clone.Git(slices.Concat([]string{"clone", "--quiet"}, options, []string{"file://" + r.Dir, "."})...)
	return clone
}

// Git runs a command in the repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Feed(nil, args...)
}

// Feed is Git with a standard input.
func (r *Repo) Feed(stdin io.Reader, args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	git := exec.Command("git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	git.Dir, git.Stdin, git.Stderr = r.Dir, stdin, &stderr
	git.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=Test Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Test Author", "GIT_COMMITTER_EMAIL=author@example.com",
	}
	if !r.Date.IsZero() {
		git.Env = append(git.Env, fmt.Sprintf("GIT_COMMITTER_DATE=@%d +0000", r.Date.Unix()))
	}
	stdout, err := git.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// Write puts a file in the working tree.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	path = filepath.Join(r.Dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

// Commit writes the message into each path, commits the whole working tree and
// returns the commit's id.
func (r *Repo) Commit(message string, paths ...string) string {
	r.t.Helper()
	for _, path := range paths {
		r.Write(path, message+"\n")
	}
	r.Git("add", "--all")
	r.Feed(strings.NewReader(message), "commit", "--quiet", "--allow-empty", "--allow-empty-message", "--cleanup=verbatim", "--file=-")
	return r.Git("rev-parse", "HEAD")
}

// Import quickly adds n commits to a branch, a second apart and ending at Date,
// and returns the last one's id. Commit i is "commit i", from 1, and changes one
// of a thousand files: under docs/ when i is a multiple of ten, else under src/.
// The working tree is left as it was.
func (r *Repo) Import(branch string, n int) string {
	r.t.Helper()
	ref, end := "refs/heads/"+branch, r.Date
	if end.IsZero() {
		end = time.Now()
	}
	parent := r.Git("for-each-ref", "--format=%(objectname)", ref)
	var script bytes.Buffer
	for i := 1; i <= n; i++ {
		message, folder := fmt.Sprintf("commit %d\n", i), "src"
		if i%10 == 0 {
			folder = "docs"
		}
		fmt.Fprintf(&script, "commit %s\ncommitter Test Author <author@example.com> %d +0000\ndata %d\n%s",
			ref, end.Unix()-int64(n-i), len(message), message)
		if i == 1 && parent != "" {
			fmt.Fprintf(&script, "from %s\n", parent)
		}
		content := branch + parent + message
		fmt.Fprintf(&script, "M 100644 inline %s/%d/%d.txt\ndata %d\n%s\n", folder, i%1000/40, i%40, len(content), content)
	}
	r.Feed(&script, "fast-import", "--quiet")
	return r.Git("rev-parse", ref)
}
