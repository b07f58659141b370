package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

func TestNodesShareTheWorkAndTheLimitsOfJobsAndGatewayCalls(t *testing.T) {
	t.Parallel()
	const slots, gap, jobs, callsEach = 3, 30 * time.Millisecond, 26, 8
	provider := startProviderLog(t)
	nodes, _ := startCluster(t, storetest.Postgres(t), strings.ReplaceAll(`
queues:
  api: {concurrency: 3, min_delay: 30ms, upstream: {url: PROVIDER/api}}
hooks:
  call: {queue: api, http: {url: "PROVIDER/api?ms=150", headers: {Node: "${NODE}"}}}
`, "PROVIDER", provider.URL))

	began := time.Now()
	detach(nodes[0].Project, "call", jobs)
	var callers sync.WaitGroup
	for _, m := range slices.Repeat(nodes, callsEach) {
		callers.Go(func() {
			if status := statusOf(http.DefaultClient, m.URL+"/gateway/docs/api/x?ms=10"); status != http.StatusOK {
				t.Errorf("a gateway call through %s got %d", m.name, status)
			}
		})
	}
	callers.Wait()
	nodes[1].awaitIdle(t)

	calls := provider.on("api")
	if most := mostInFlight(calls, anyCall); len(calls) != jobs+3*callsEach || most > slots {
		t.Errorf("%d calls, %d at once", len(calls), most)
	}
	for i, c := range calls {
		if after := c.from.Sub(began); after < time.Duration(i)*gap {
			t.Fatalf("call %d came after only %s", i, after)
		}
	}
	if shares := byNode(calls); shares["a"] == 0 || shares["b"] == 0 || shares["c"] == 0 {
		t.Errorf("the nodes' shares are %v", shares)
	}
}

func TestAnyNodeShowsAndCancelsAJobOfAnother(t *testing.T) {
	t.Parallel()
	nodes, shared := startCluster(t, storetest.Postgres(t), `
hooks:
  long:
    env: {NODE: "${NODE}", SHARED: "${SHARED}"}
    run: |
      echo "$NODE" >> "$SHARED/nodes"
      echo '{"progress": 40, "step": "embed"}' >> "$ECLUSE_REPORT"
      echo "half way"
      while [ -e ecluse.yaml ]; do sleep 0.05; done
  report: {run: 'echo figures > "$ECLUSE_ARTIFACTS/report.txt"'}
`)
	detach(nodes[0].Project, "long", 1)
	id := jobsOf(nodes[0].Project)[0].ID
	shared.AwaitLines("nodes", 1)
	others := slices.DeleteFunc(slices.Clone(nodes), func(m *machine) bool { return m.name == shared.Lines("nodes")[0] })

	follower := others[0].Start("logs", id.String(), "-f")
	follower.Await("half way")
	harness.Eventually(t, "another node shows the progress", func() bool {
		j := jobsOf(others[1].Project)[0]
		return j.Percent == 40 && j.Step == "embed"
	})
	others[1].Run("cancel", id.String())
	if ended, err := others[0].api.Wait(t.Context(), id); err != nil || ended.State != job.Cancelled || !ended.Partial {
		t.Errorf("the job ended as %+v, %v", ended, err)
	}

	nodes[0].Run("run", "report")
	id = jobsOf(nodes[0].Project, "--hook", "report")[0].ID
	for _, m := range nodes {
		m.Run("show", id.String(), "--artifact", "report.txt")
		if got := m.Lines("report.txt"); !slices.Equal(got, []string{"figures"}) {
			t.Errorf("node %s serves the artifact as %q", m.name, got)
		}
	}
}

func TestAScheduleFiresOnceAndAPushIsPlannedOnceWhicheverNodesAreUp(t *testing.T) {
	t.Parallel()
	provider, origin := startProviderLog(t), gittest.New(t, "--bare")
	origin.Import("main", 3)
	nodes, _ := startCluster(t, storetest.Postgres(t), strings.NewReplacer("PROVIDER", provider.URL, "ORIGIN", origin.Dir).Replace(`
repos:
  app: {url: ORIGIN, poll: 1s}
queues:
  default: {min_delay: 0s}
hooks:
  commit: {on: {push: {}}, http: {url: PROVIDER/commit}}
  push: {on: {push: {per: push}}, http: {url: PROVIDER/push}}
  tick: {on: {schedule: {every: 1 second, missed: all, overlap: queue}}, http: {url: PROVIDER/tick}}
`))
	for pushes := 1; len(nodes) > 0; pushes++ {
		origin.Import("main", 10)
		var looks sync.WaitGroup
		for _, m := range nodes {
			looks.Go(func() {
				if _, err := m.api.Push(t.Context(), service.PushRequest{}); err != nil {
					t.Error(err)
				}
			})
		}
		looks.Wait()
		ticks := len(provider.on("tick"))
		harness.Eventually(t, "two more dates have fired", func() bool { return len(provider.on("tick")) >= ticks+2 })
		commits, moves := jobsOf(nodes[0].Project, "--hook", "commit"), jobsOf(nodes[0].Project, "--hook", "push")
		if len(commits) != 10*pushes || len(moves) != pushes {
			t.Fatalf("%d pushes made %d jobs for commits and %d for pushes", pushes, len(commits), len(moves))
		}
		nodes[0].Stop()
		nodes = nodes[1:]
	}
	checkEachDateFiredOnce(t, provider.on("tick"))
}

func TestNodesWhoseFilesDifferSaySoAndKeepOneLimit(t *testing.T) {
	t.Parallel()
	const config = "queues: {default: {concurrency: 5}}\nhooks: {h: {run: 'true'}}\n"
	nodes, _ := startCluster(t, storetest.Postgres(t), config)
	warnings := func(m *machine) string {
		projects, err := m.api.Projects(t.Context(), service.ProjectsRequest{})
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(projects[0].Warnings)
	}
	if got := warnings(nodes[0]); got != "[]" || nodes[0].logged("differs") > 0 {
		t.Fatalf("equal files gave the warning %q, or one in the log", got)
	}

	nodes[2].Write("ecluse.yaml", "project: docs\n"+strings.Replace(config, "5", "2", 1))
	for _, m := range nodes {
		m.Await("the project file differs on another node")
		queue := m.Run("queue", "list", "--json").JSON[[]service.Queue]()[0]
		limit := queue.Settings[slices.IndexFunc(queue.Settings, func(s service.QueueSetting) bool { return s.Name == "concurrency" })]
		if got := warnings(m); !strings.Contains(got, "differs") || limit.Value != "2" {
			t.Errorf("node %s has the limit %s and the warning %q", m.name, limit.Value, got)
		}
	}
}

func TestWorkResumesWhenTheDatabaseIsBack(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	nodes, shared := startCluster(t, database.URL, `
queues: {default: {concurrency: 3, min_delay: 0s}}
hooks:
  wait:
    env: {SHARED: "${SHARED}"}
    run: |
      echo "$ECLUSE_INPUT" >> "$SHARED/started"
      while [ -e ecluse.yaml ] && [ ! -e "$SHARED/release" ]; do sleep 0.02; done
      echo >> "$SHARED/ended"
`)
	batch := detach(nodes[0].Project, "wait", 9)
	shared.AwaitLines("started", 3)
	if err := database.Crash(); err != nil {
		t.Fatal(err)
	}
	for _, m := range nodes {
		m.Await("nothing is accepted or started")
	}
	refusal := nodes[1].Start("submit", "wait", inputs(nodes[1].Project, "late", 1), "--lines", "--detach").Wait(1)
	if health := statusOf(http.DefaultClient, nodes[1].URL+"/healthz"); !strings.Contains(refusal.Stderr, "unavailable") || health != 503 {
		t.Errorf("health %d, and %s", health, refusal)
	}
	shared.Write("release", "")
	shared.AwaitLines("ended", 3)
	if started := shared.Lines("started"); len(started) != 3 {
		t.Errorf("started with no database: %v", started)
	}

	if err := database.Resume(); err != nil {
		t.Fatal(err)
	}
	nodes[2].awaitIdle(t)
	if done := jobsOf(nodes[2].Project, "--state", "succeeded"); len(done) != int(batch.Total) || len(shared.Lines("started")) != len(done) {
		t.Errorf("%d jobs succeeded, after the starts %v", len(done), shared.Lines("started"))
	}
	for _, m := range nodes {
		if password := strings.FieldsFunc(database.URL, func(r rune) bool { return r == ':' || r == '@' })[2]; m.logged(password) > 0 {
			t.Errorf("node %s logged the password", m.name)
		}
	}
}
