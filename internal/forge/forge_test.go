package forge_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/ecluse/ecluse/internal/forge"
	"github.com/ecluse/ecluse/internal/problem"
)

const (
	secret = "whsec_c2lnbmluZy1rZXktZm9yLXRoZS10ZXN0cw=="
	body   = `{"ref": "refs/heads/main", "message": "100% é + a=b&c"}`
	form   = "application/x-www-form-urlencoded"
)

type repos struct {
	looks int
	down  bool
}

func (*repos) WebhookSecret(project, repo string) (string, error) {
	found, known := map[string]string{"docs/app": secret, "docs/open": ""}[project+"/"+repo]
	if !known {
		return "", problem.New(problem.NotFound, "no such repo")
	}
	return found, nil
}

func (r *repos) AskLook(context.Context, string, string) error {
	if r.down {
		return problem.New(problem.Unavailable, "the store is unavailable")
	}
	r.looks++
	return nil
}

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

type delivery struct {
	body   string
	header []string
}

func gitLabSigned(key string, at time.Time) delivery {
	signer, _ := standardwebhooks.NewWebhook(key)
	signature, _ := signer.Sign("id-1", at, []byte(body))
	return delivery{body, []string{
		"X-Gitlab-Event", "Tag Push Hook", "X-Gitlab-Token", "another", "webhook-id", "id-1",
		"webhook-timestamp", strconv.FormatInt(at.Unix(), 10), "webhook-signature", "v1,b2xk " + signature,
	}}
}

// pushes holds a push from each forge, signed with key as that forge does it.
func pushes(key string) map[string]delivery {
	encoded := url.Values{"payload": {body}}.Encode()
	return map[string]delivery{
		"GitHub":           {body, []string{"X-GitHub-Event", "push", "X-Hub-Signature", "sha1=00", "X-Hub-Signature-256", "sha256=" + sign(key, body)}},
		"GitHub form":      {encoded, []string{"Content-Type", form, "X-GitHub-Event", "push", "X-Hub-Signature-256", "sha256=" + sign(key, encoded)}},
		"GitLab token":     {body, []string{"X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", key}},
		"GitLab signature": gitLabSigned(key, time.Now()),
		"Gitea":            {body, []string{"X-Gitea-Event", "delete", "X-Gitea-Signature", sign(key, body)}},
		"Gitea form": {encoded, []string{
			"Content-Type", form, "X-Gitea-Event", "push", "X-Gitea-Signature", sign(key, body), "X-Hub-Signature-256", "sha256=" + sign(key, body),
		}},
		"Forgejo":   {body, []string{"X-Forgejo-Event", "push", "X-Forgejo-Signature", sign(key, body)}},
		"Bitbucket": {body, []string{"X-Event-Key", "repo:push", "X-Hub-Signature", "sha256=" + sign(key, body)}},
	}
}

func (d delivery) send(to *repos, method, path string, content io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, forge.Prefix+path, content)
	for i := 0; i < len(d.header); i += 2 {
		request.Header.Set(d.header[i], d.header[i+1])
	}
	reply := httptest.NewRecorder()
	forge.Handler(to, slog.New(slog.DiscardHandler)).ServeHTTP(reply, request)
	return reply
}

// expect sends the delivery a byte at a time. Only a 202 may ask for a look.
func (d delivery) expect(t *testing.T, name, path string, status int) {
	t.Helper()
	var to repos
	reply := d.send(&to, http.MethodPost, path, iotest.OneByteReader(strings.NewReader(d.body)))
	if reply.Code != status || (to.looks == 1) != (status == http.StatusAccepted) {
		t.Errorf("%s to %s: %d looks, and %d %s; want %d", name, path, to.looks, reply.Code, reply.Body, status)
	}
}

func TestEachForgeMustProveTheSecret(t *testing.T) {
	for name, d := range pushes(secret) {
		d.expect(t, name, "docs/app", http.StatusAccepted)
		d.expect(t, name, "docs/app/", http.StatusAccepted)
		d.expect(t, name, "docs/other", http.StatusNotFound)
		d.expect(t, name, "docs", http.StatusNotFound)
		if d.body += "x"; name != "GitLab token" {
			d.expect(t, name+", altered", "docs/app", http.StatusUnauthorized)
		}
	}
	for name, d := range pushes("whsec_d3Jvbmc=") {
		d.expect(t, name+", wrong secret", "docs/app", http.StatusUnauthorized)
	}
	for name, d := range map[string]delivery{
		"unsigned":      {body, []string{"X-GitHub-Event", "push"}},
		"empty digests": {body, []string{"X-Gitea-Signature", "", "X-Hub-Signature-256", "sha256=", "X-Gitlab-Token", ""}},
		"empty key":     {body, []string{"X-Hub-Signature-256", "sha256=" + sign("", body)}},
		"stale":         gitLabSigned(secret, time.Now().Add(-time.Hour)),
	} {
		d.expect(t, name, "docs/app", http.StatusUnauthorized)
		d.expect(t, name, "docs/open", http.StatusForbidden)
	}
}

func TestOtherEventsAreAnsweredAndIgnored(t *testing.T) {
	for header, event := range map[string]string{
		"X-GitHub-Event": "ping", "X-Gitlab-Event": "Issue Hook", "X-Gitea-Event": "issues", "X-Event-Key": "pullrequest:created",
	} {
		delivery{body, []string{header, event, "X-Hub-Signature-256", "sha256=" + sign(secret, body)}}.expect(t, event, "docs/app", http.StatusOK)
	}
}

func TestRefusals(t *testing.T) {
	d := pushes(secret)["GitLab token"]
	for status, reply := range map[int]*httptest.ResponseRecorder{
		http.StatusMethodNotAllowed:      d.send(&repos{}, http.MethodGet, "docs/app", nil),
		http.StatusServiceUnavailable:    d.send(&repos{down: true}, http.MethodPost, "docs/app", nil),
		http.StatusRequestEntityTooLarge: d.send(&repos{}, http.MethodPost, "docs/app", io.MultiReader(strings.NewReader(strings.Repeat(" ", 33<<20)))),
	} {
		if reply.Code != status || reply.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("got %d %s, want %d", reply.Code, reply.Body, status)
		}
	}
}
