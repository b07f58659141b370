package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Project is a folder in which commands run.
type Project struct {
	Dir string
	// Env adds NAME=value pairs to the commands started from now on.
	Env []string
	t   testing.TB
}

// New makes a folder whose ecluse.yaml holds config.
func New(t testing.TB, config string) *Project {
	t.Helper()
	p := In(t, t.TempDir())
	p.Write("ecluse.yaml", config)
	return p
}

// In uses a folder that exists.
func In(t testing.TB, dir string) *Project { return &Project{Dir: dir, t: t} }

// Path is where a file of the project is.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Write creates or replaces a file, which may be run as a script.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	must(p.t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	must(p.t, os.WriteFile(p.Path(name), []byte(content), 0o755))
}

// Lines returns the whole lines of a file, and none if it does not exist.
func (p *Project) Lines(name string) []string {
	p.t.Helper()
	content, err := os.ReadFile(p.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		must(p.t, err)
	}
	lines := strings.Split(string(content), "\n")
	return lines[:len(lines)-1]
}

// AwaitLines waits until a file has at least n lines.
func (p *Project) AwaitLines(name string, n int) {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("%s has %d lines", name, n), func() bool { return len(p.Lines(name)) >= n })
}

// Git runs git in the folder and returns its output, trimmed.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	return p.git("", args...)
}

// Repo creates a repository whose main branch has n commits, a second apart and
// ending now. Commit i, from 1, has the subject "Commit i" and adds docs/i.md.
func (p *Project) Repo(name string, n int) {
	p.t.Helper()
	var stream strings.Builder
	start := time.Now().Unix() - int64(n) - 1
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Test Author <author@example.com> %d +0000\n", start+int64(i))
		fmt.Fprintf(&stream, "data <<END\nCommit %d\nEND\nM 644 inline docs/%[1]d.md\ndata <<END\nPage %[1]d\nEND\n", i)
	}
	p.Git("init", "--quiet", "--initial-branch=main", name)
	p.git(stream.String(), "-C", name, "fast-import", "--quiet")
	p.Git("-C", name, "read-tree", "HEAD")
}

func (p *Project) git(stdin string, args ...string) string {
	p.t.Helper()
	command := exec.Command("git", args...)
	command.Dir, command.Env, command.Stdin = p.Dir, Environment(p.Dir), strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}
