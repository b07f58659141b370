package config

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/ecluse/ecluse/internal/units"
)

const defaultPoll, minPoll = time.Minute, 100 * time.Millisecond

// Repo is a git repository.
type Repo struct {
	Name string
	// URL is an absolute path when Local is set.
	URL                  string
	Local                bool
	Token, WebhookSecret string
	// Poll is the time between two looks at the repo, or zero for none.
	Poll time.Duration
	// Unset is the error for the variables that the repo lacks. While it is
	// not nil, the repo must not be used.
	Unset error `json:"-"`
}

func readRepo(name string, v value) *Repo {
	repo := &Repo{Name: name, Poll: defaultPoll}
	repo.Unset = v.r.unsetIn(func() {
		if v.is(yaml.ScalarNode) {
			repo.readURL(v)
			return
		}
		f := v.fields()
		defer f.done()
		repo.readURL(f.need("url"))
		repo.Token, _ = f.get("token").word()
		repo.WebhookSecret, _ = f.get("webhook_secret").word()
		repo.Poll = or(f.get("poll").duration(0), defaultPoll)
		if repo.Poll > 0 && repo.Poll < minPoll {
			f.get("poll").fail("must be at least %s, or 0s for no polling", units.FormatDuration(minPoll))
		}
	})
	return repo
}

// scpLike is [user@]host:path. Neither part may start with a dash, and a second
// colon would name one of git's transport helpers.
var scpLike = regexp.MustCompile(`^(?:\w[^@/:\s]*@)?(?:\w[\w.-]*|\[[0-9a-fA-F:]+\]):[^:-]`)

func (repo *Repo) readURL(v value) {
	address, ok := v.word()
	if repo.URL = address; !ok {
		return
	}
	firstPart, _, _ := strings.Cut(address, "/")
	switch {
	case address == "" || address[0] == '-' || strings.ContainsFunc(address, unicode.IsControl):
	case strings.Contains(address, "://"):
		if isGitURL(address) {
			if parsed, _ := url.Parse(address); parsed.Scheme == "file" {
				v.needFolder(parsed.Path)
			}
			return
		}
	case strings.Contains(firstPart, ":"):
		if scpLike.MatchString(address) {
			return
		}
	default:
		repo.URL, repo.Local = v.r.absolute(address), true
		v.needFolder(repo.URL)
		return
	}
	v.fail("not an address of a repo: write https://host/path, ssh://host/path, user@host:path or a folder's path")
}

// needFolder notes a repo that is not there. That stops no server, as it may come later.
func (v value) needFolder(path string) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		v.r.project.absent = append(v.r.project.absent,
			v.mistake("there is no folder %q: give the path of a repo, from this file's folder, or its address", v.node.Value))
	}
}

func isGitURL(address string) bool {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || !strings.HasPrefix(address, parsed.Scheme+"://"):
		return false
	case parsed.Scheme == "file":
		return parsed.Path != ""
	}
	return slices.Contains([]string{"https", "http", "ssh"}, parsed.Scheme) && parsed.Hostname() != "" &&
		!strings.HasPrefix(parsed.Hostname(), "-") && (parsed.Scheme != "ssh" || !strings.HasPrefix(parsed.User.Username(), "-"))
}

// absolute resolves a path that is relative to the file, or to ~.
func (r *reader) absolute(path string) string {
	if rest, atHome := strings.CutPrefix(path, "~/"); atHome {
		if home, set := r.lookupEnv("HOME"); set {
			path = filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.project.Dir, path)
}
