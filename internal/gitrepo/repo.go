// Package gitrepo reads repositories through the git program. A local one is
// read in place and never written; a remote one is read from a mirror.
//
// Revisions reach git on its standard input or as checked ids, so no name that
// a repository holds can be taken for an option.
package gitrepo

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ecluse/ecluse/internal/problem"
)

// Source says where a repository is.
type Source struct {
	// Name is what errors and events call the repository.
	Name string
	// URL is an https or ssh address, or a local path.
	URL   string
	Token string
	// Mirror is the folder that holds the copy of a remote repository.
	Mirror string
}

// Repo is one repository. It holds no state, so any number of goroutines and
// processes may use the same source.
type Repo struct {
	source Source
	// path is empty for a remote repository.
	path string
}

// New returns the repository at source, without reading it.
func New(source Source) *Repo {
	repo := &Repo{source: source}
	if path, isLocal := localPath(source.URL); isLocal {
		repo.path = absolute(path)
	}
	repo.source.Mirror = absolute(source.Mirror)
	return repo
}

// Name is the repository's name in its project.
func (r *Repo) Name() string { return r.source.Name }

// Dir is a folder in which git commands see the repository: the top of a
// checkout, a bare repository or the mirror.
func (r *Repo) Dir() string {
	if !r.local() {
		return r.source.Mirror
	}
	if top, _, found := enclosing(r.path); found {
		return top
	}
	return r.path
}

func (r *Repo) local() bool { return r.path != "" }

// gitDir is the folder to give git as GIT_DIR. Naming it, where git would
// discover it, is what lets another user's repository be read.
func (r *Repo) gitDir() (string, error) {
	if !r.local() {
		return r.source.Mirror, nil
	}
	if _, err := os.Stat(r.path); err != nil {
		return "", r.problem(problem.Invalid, "%w; check its url, which is read as a path relative to the project file", err)
	}
	_, gitDir, found := enclosing(r.path)
	if !found {
		return "", r.problem(problem.Invalid, "%s is not in a git repository; check its url, or run git init there", r.path)
	}
	return gitDir, nil
}

func (r *Repo) problem(kind problem.Kind, format string, args ...any) error {
	return problem.New(kind, "repo %s: "+format, append([]any{r.source.Name}, args...)...)
}

// enclosing finds the checkout or bare repository that holds path.
func enclosing(path string) (top, gitDir string, found bool) {
	dir, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", "", false
	}
	for ; ; dir = filepath.Dir(dir) {
		switch dotGit := filepath.Join(dir, ".git"); {
		case exists(dotGit):
			return dir, dotGit, true
		case exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects")):
			return dir, dir, true
		case dir == filepath.Dir(dir):
			return "", "", false
		}
	}
}

// localPath follows git's rule: a colon before the first slash makes an address.
func localPath(url string) (string, bool) {
	if path, found := strings.CutPrefix(url, "file://"); found {
		return path, true
	}
	first, _, _ := strings.Cut(url, "/")
	return url, !strings.Contains(first, ":")
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isID reports whether text is a whole SHA-1 or SHA-256 object id.
func isID(text string) bool {
	if len(text) != sha1Digits && len(text) != sha256Digits {
		return false
	}
	return strings.Trim(text, "0123456789abcdef") == ""
}

const (
	sha1Digits   = 40
	sha256Digits = 64
)

// objectFormat names the hash that made id.
func objectFormat(id string) string {
	if len(id) == sha256Digits {
		return "sha256"
	}
	return "sha1"
}
