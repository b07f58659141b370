package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

const webhookSecret = "a secret of the forge"

// watchedProject logs, in order, each commit that is pushed to the repo at url.
func watchedProject(t testing.TB, url, token string) *harness.Project {
	p := harness.New(t, "")
	writeWatched(p, url, token)
	return p
}

func writeWatched(p *harness.Project, url, token string) {
	if token != "" {
		token = "token: " + token + ","
	}
	p.Write("ecluse.yaml", fmt.Sprintf(`
project: docs
repos:
  app: {url: %q, %s webhook_secret: %q, poll: 0s}
  other: {url: other, poll: 0s}
queues:
  default: {min_delay: 0s}
hooks:
  log:
    on: {push: {repos: [app], ordered: true}}
    run: echo "$ECLUSE_COMMIT" | tee -a pushed.log
`, url, token, webhookSecret))
	p.Git("init", "--quiet", "other")
}

// deliver sends a GitHub push whose body says nothing of what was pushed.
func deliver(t testing.TB, server *harness.Server, repo, secret string, status int) {
	t.Helper()
	const body = `{"ref": "refs/heads/main", "commits": []}`
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	request, _ := http.NewRequest(http.MethodPost, server.URL+"/webhooks/docs/"+repo, strings.NewReader(body))
	request.Header.Set("X-GitHub-Event", "push")
	request.Header.Set("X-GitHub-Delivery", "always the same")
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	request.Close = true // the server may be restarted
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if reply.Body.Close(); reply.StatusCode != status {
		t.Fatalf("the delivery got %s, want %d", reply.Status, status)
	}
}

// awaitPushed checks that the commits after base have each run once, in order.
func awaitPushed(t *testing.T, p *harness.Project, origin *gittest.Repo, base string) {
	t.Helper()
	want := strings.Fields(origin.Git("rev-list", "--reverse", base+"..main"))
	harness.Eventually(t, "the pushed commits have run", func() bool {
		return len(p.Run("jobs", "--json", "--hook", "log", "--state", "succeeded", "--limit", "1000").JSON[[]job.Job]()) >= len(want)
	})
	if got := p.Lines("pushed.log"); !slices.Equal(got, want) {
		t.Fatalf("the hook ran on\n%v\nwant\n%v", got, want)
	}
}

func TestEachPushedCommitRunsOnceWhateverBecomesOfItsDelivery(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, "--bare")
	base := origin.Import("main", 3)
	p := watchedProject(t, origin.Dir, "")
	server := p.Serve()

	origin.Import("main", 25)
	deliver(t, server, "app", "a guess", http.StatusUnauthorized)
	deliver(t, server, "other", "", http.StatusForbidden)
	deliver(t, server, "absent", webhookSecret, http.StatusNotFound)
	deliver(t, server, "app", webhookSecret, http.StatusAccepted)
	awaitPushed(t, p, origin, base)

	server.Kill()
	origin.Import("main", 2)
	server.Restart()
	awaitPushed(t, p, origin, base)
	deliver(t, server, "app", webhookSecret, http.StatusAccepted)
	origin.Import("main", 1)
	deliver(t, server, "app", webhookSecret, http.StatusAccepted)
	awaitPushed(t, p, origin, base)

	if batch := p.Run("backfill", "--json").JSON[job.Batch](); batch.Total != 3 || batch.Skipped != 28 {
		t.Errorf("a backfill after the pushes = %+v", batch)
	}
}

func TestPushFromPostReceive(t *testing.T) {
	t.Parallel()
	withAndWithoutServer(t, func(t *testing.T, serve func(*harness.Project)) {
		origin := gittest.New(t, "--bare")
		base := origin.Import("main", 3)
		p := watchedProject(t, origin.Dir, "")
		serve(p)
		p.Run("push", "app")
		if refusal := p.Start("push").Wait(2); !strings.Contains(refusal.Stderr, "app, other") {
			t.Errorf("outside any repo: %s", refusal)
		}

		harness.In(t, origin.Dir).Write("hooks/post-receive", "#!/bin/sh\nexec ecluse push --wait -c "+p.Path("ecluse.yaml")+"\n")
		clone := origin.Clone()
		clone.Commit("one", "a")
		clone.Commit("two", "a")
		if said := p.Git("-C", clone.Dir, "push"); !strings.Contains(said, "docs/app: queued 2 jobs") {
			t.Errorf("the pusher saw:\n%s", said)
		}
		awaitPushed(t, p, origin, base)
		if looks := p.Run("push", "app", "--json").JSON[[]service.Look](); len(looks) != 1 || looks[0].First || looks[0].Batch != nil {
			t.Errorf("a further look = %+v", looks)
		}
	})
}

func TestARefusedTokenLosesNoCommitOnceItIsMended(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, "--bare")
	base, url := origin.Import("main", 3), origin.Serve("good-token").URL
	p := watchedProject(t, url, "good-token")
	p.Run("push", "app")

	writeWatched(p, url, "stale-token")
	origin.Import("main", 2)
	server := p.Serve()
	server.Await("refused the token")
	if refusal := p.Start("push", "app").Wait(1); !strings.Contains(refusal.Stderr, "refused the token") ||
		strings.Contains(refusal.Stderr+server.Output().Stderr, "stale-token") {
		t.Errorf("%s\n%s", refusal, server.Output())
	}
	writeWatched(p, url, "good-token")
	awaitPushed(t, p, origin, base)
}
