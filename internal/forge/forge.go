// Package forge receives webhooks from GitHub, GitLab, Gitea, Forgejo and
// Bitbucket. A delivery only says "look now": its body is checked against the
// signature and never parsed, because forges shorten, repeat and reorder them.
package forge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/wire"
)

// Prefix is the path under which deliveries arrive, as PROJECT/REPO.
const Prefix = "/webhooks/"

const (
	// maxBodyBytes is above the 25 MB at which forges stop sending.
	maxBodyBytes = 32 << 20
	maxBodyTime  = time.Minute
)

// Repos is what deliveries are about.
type Repos interface {
	// WebhookSecret returns "" for a repo that has none.
	WebhookSecret(project, repo string) (string, error)
	// AskLook returns once the request for a look is on disk.
	AskLook(ctx context.Context, project, repo string) error
}

// Handler answers deliveries, with 202 for a push and 200 for any other event.
func Handler(repos Repos, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pushed, err := receive(repos, w, r)
		if err != nil {
			logger.Warn("webhook refused", "path", r.URL.Path, "error", err)
			wire.Refuse(w, r, cmp.Or(wire.ProblemOf(err), wire.InternalProblem()))
			return
		}
		status, word := http.StatusOK, "ignored"
		if pushed {
			status, word = http.StatusAccepted, "accepted"
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = plainjson.WriteLine(w, map[string]string{"status": word})
	})
}

func receive(repos Repos, w http.ResponseWriter, r *http.Request) (pushed bool, err error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return false, wire.NewProblem(http.StatusMethodNotAllowed, "a webhook must be sent with POST")
	}
	project, repo, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, Prefix), "/"), "/")
	if project == "" || repo == "" {
		return false, problem.New(problem.NotFound, "a webhook's path is %sPROJECT/REPO", Prefix)
	}
	secret, err := repos.WebhookSecret(project, repo)
	switch {
	case err != nil:
		return false, err
	case secret == "":
		return false, problem.New(problem.Forbidden, "repo %s takes no webhooks: give it a webhook_secret, and the forge the same one", repo)
	case r.ContentLength > maxBodyBytes:
		return false, errTooLarge
	}
	now := time.Now()
	err = verify(r.Header, timedReader{http.MaxBytesReader(w, r.Body, maxBodyBytes), now.Add(maxBodyTime)}, secret, now)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return false, errTooLarge
	}
	if err != nil || !movesRefs(r.Header) {
		return false, err
	}
	// A forge that has given up waiting still meant it.
	return true, repos.AskLook(context.WithoutCancel(r.Context()), project, repo)
}

var errTooLarge = problem.New(problem.TooLarge, "a delivery may hold at most %d MiB", maxBodyBytes>>20)

// timedReader cuts off a sender who trickles. The server cuts off one who stalls.
type timedReader struct {
	io.Reader
	deadline time.Time
}

func (t timedReader) Read(p []byte) (int, error) {
	if time.Now().After(t.deadline) {
		return 0, os.ErrDeadlineExceeded
	}
	return t.Reader.Read(p)
}

// movesRefs reports whether the event may have moved a branch or a tag. A
// delivery that names no event, from a script say, is taken for a push.
func movesRefs(header http.Header) bool {
	for _, name := range []string{"X-Forgejo-Event", "X-Gitea-Event", "X-GitHub-Event", "X-Gitlab-Event", "X-Event-Key"} {
		if event := header.Get(name); event != "" {
			return slices.Contains([]string{
				"push", "create", "delete", "Push Hook", "Tag Push Hook", "System Hook", "repo:push", "repo:refs_changed",
			}, event)
		}
	}
	return true
}
