package e2e

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// serverConfig has a hook that answers at once, and one that runs until the
// file named by its input exists.
const serverConfig = `
project: shop
queues:
  default: {concurrency: 8, min_delay: 0s}
hooks:
  echo:
    run: [printenv, ECLUSE_INPUT]
  hold:
    run: echo begun >&2; echo "$ECLUSE_INPUT" >> started; until [ -e "$ECLUSE_INPUT" ]; do sleep 0.02; done; echo done
`

// remote calls a server's API, and ends the test on any error.
type remote struct {
	*client.Client
	ctx context.Context
	t   *testing.T
}

func remoteAt(t *testing.T, url, token string) remote {
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	t.Cleanup(cancel)
	return remote{client.New(url, token), ctx, t}
}

func (r remote) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func withText(hook, input string) service.JobRequest {
	return service.JobRequest{Hook: hook, Input: []byte(strconv.Quote(input))}
}

func (r remote) submit(request service.JobRequest) job.ID {
	r.t.Helper()
	submitted, err := r.Submit(r.ctx, request)
	r.check(err)
	return submitted.ID
}

func (r remote) succeeds(id job.ID) job.Job {
	r.t.Helper()
	ended, err := r.Wait(r.ctx, id)
	if err != nil || ended.State != job.Succeeded {
		r.t.Fatalf("job %s: %+v, %v", id, ended, err)
	}
	return ended
}

func (r remote) allJobs() (all []job.Job) {
	r.t.Helper()
	for page := (service.Page{Limit: service.MaxPageSize}); ; {
		list, err := r.Jobs(r.ctx, job.Filter{}, page)
		r.check(err)
		all = append(all, list.Items...)
		if page.Cursor = list.Next; page.Cursor == "" {
			return all
		}
	}
}

func fetchPage(t *testing.T, server *harness.Server, path string) (status int, body string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
	request.Header.Set("Authorization", "Bearer "+server.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func TestServerReloadsAnEditAndRefusesABadOne(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig)
	server := p.Serve()
	api := remoteAt(t, server.URL, server.Token)
	held := api.submit(withText("hold", "release"))
	p.AwaitLines("started", 1)
	project := func() service.Project {
		projects, err := api.Projects(api.ctx, service.ProjectsRequest{})
		api.check(err)
		return projects[0]
	}

	const added = serverConfig + "  added:\n    run: echo 7\n"
	p.Write("ecluse.yaml", added)
	harness.Eventually(t, "the new hook is there", func() bool { return len(project().Hooks) == 3 })

	p.Write("ecluse.yaml", strings.Replace(added, "run: echo 7", "rnu: echo 8", 1))
	harness.Eventually(t, "the bad edit is shown", func() bool { return len(project().Warnings) == 1 })
	server.Await("rnu")
	if result := api.succeeds(api.submit(withText("added", ""))).Result; string(result) != "7" {
		t.Errorf("after the bad edit, the hook gives %s", result)
	}

	p.Write("ecluse.yaml", added)
	harness.Eventually(t, "the warning has gone", func() bool { return len(project().Warnings) == 0 })
	p.Write("release", "")
	if attempts := api.succeeds(held).Attempts; attempts != 1 {
		t.Errorf("the job that ran through the edits took %d attempts", attempts)
	}
}

func TestServerRunsSeveralProjects(t *testing.T) {
	t.Parallel()
	p := harness.In(t, t.TempDir())
	p.Write("one.yaml", "project: one\nqueues: {shared: {concurrency: 1}}\nhooks: {say: {queue: shared, run: echo 1}}\n")
	p.Write("two.yaml", "project: two\nhooks: {say: {queue: one/shared, run: echo 2}}\n")
	server := p.Serve("-c", ".")
	api := remoteAt(t, server.URL, server.Token)
	for project, want := range map[string]string{"one": "1", "two": "2"} {
		ended := api.succeeds(api.submit(service.JobRequest{Project: project, Hook: "say"}))
		if string(ended.Result) != want || ended.Queue != "one/shared" {
			t.Errorf("in %s: %+v", project, ended)
		}
	}
}

func TestServerMetrics(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig+"  fail:\n    run: exit 75\n    retry: {attempts: 2, base: 1ms}\n")
	server := p.Serve()
	api := remoteAt(t, server.URL, server.Token)
	api.succeeds(api.submit(withText("echo", "")))
	_, err := api.Wait(api.ctx, api.submit(withText("fail", "")))
	api.check(err)
	for range 10 {
		api.submit(withText("hold", "never"))
	}
	p.AwaitLines("started", 8)

	_, page := fetchPage(t, server, "/metrics")
	for _, line := range []string{
		`ecluse_queue_backlog{project="shop",queue="default"} 2`,
		`ecluse_queue_running{project="shop",queue="default"} 8`,
		`ecluse_attempts_total{hook="echo",outcome="succeeded",project="shop"} 1`,
		`ecluse_attempts_total{hook="fail",outcome="transient",project="shop"} 2`,
		`ecluse_jobs_ended_total{hook="fail",project="shop",state="failed"} 1`,
		`ecluse_attempt_duration_seconds_count{hook="fail",project="shop"} 2`,
	} {
		if !strings.Contains(page, line+"\n") {
			t.Errorf("%s is not in\n%s", line, page)
		}
	}
}
