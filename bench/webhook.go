package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/must"
)

// webhook moves a branch one commit on, and times the delivery that tells of it.
func webhook(l *lab) {
	const pushes = 50
	arrived := make(chan time.Time, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived <- time.Now() }))
	defer receiver.Close()
	l.compare(table{title: "Webhook to first start, local repo", columns: []string{"p50 ms", "Worst ms"}}, contender{ours, func() []float64 {
		repo := l.repo(1000, 0)
		git := func(args ...string) string { return string(output(in(repo, exec.Command("git", args...)))) }
		commits := strings.Fields(git("rev-list", "--reverse", fmt.Sprint("--max-count=", pushes+1), "main"))
		git("update-ref", "refs/heads/main", commits[0])
		d := l.project(fmt.Sprintf("repos: {app: {url: %s, webhook_secret: %s}}\nqueues: {q: {}}\n"+
			"hooks: {job: {on: {push: {}}, queue: q, http: {url: %q}}}", repo, token, receiver.URL)).serve()
		defer d.stop()
		var samples []float64
		for _, commit := range commits[1:] {
			git("update-ref", "refs/heads/main", commit)
			time.Sleep(100 * time.Millisecond)
			request := must.Get(http.NewRequest(http.MethodPost, d.url+"/webhooks/bench/app", strings.NewReader(`{"object_kind": "push"}`)))
			request.Header = http.Header{"X-Gitlab-Event": {"Push Hook"}, "X-Gitlab-Token": {token}, "Content-Type": {"application/json"}}
			began := time.Now()
			response, err := http.DefaultClient.Do(request)
			must.Do(err)
			must.Do(response.Body.Close())
			samples = append(samples, milliseconds((<-arrived).Sub(began)))
		}
		return []float64{percentile(samples, 50), percentile(samples, 99)}
	}})
}
