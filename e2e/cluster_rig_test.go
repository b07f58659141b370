package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/service"
)

const clusterToken = "one-admin-token-for-every-node-of-the-cluster"

// machine is a server with folders of its own, and its own way to the database.
type machine struct {
	*harness.Project
	*harness.Server
	name    string
	api     *client.Client
	network *pgtest.Proxy
}

// startCluster starts three machines, "a" to "c", on the project "docs". Their
// hooks know their name as NODE, and a folder that all can write as SHARED.
func startCluster(t *testing.T, database, config string) (machines []*machine, shared *harness.Project) {
	t.Helper()
	shared = harness.In(t, t.TempDir())
	for _, name := range []string{"a", "b", "c"} {
		m := &machine{Project: harness.New(t, "project: docs\n"+config), name: name, network: pgtest.NewProxy(t, database)}
		m.Env = []string{"NODE=" + name, "SHARED=" + shared.Dir, "ECLUSE_TOKEN=" + clusterToken, "ECLUSE_DATABASE=" + m.network.URL}
		m.Server = m.Serve()
		m.api = client.New(m.URL, clusterToken)
		machines = append(machines, m)
	}
	return machines, shared
}

// statusOf makes a request, and returns its status, or zero if there was no answer.
func statusOf(caller *http.Client, url string) int {
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+clusterToken)
	reply, err := caller.Do(request)
	if err != nil {
		return 0
	}
	reply.Body.Close()
	return reply.StatusCode
}

func (m *machine) logged(text string) int { return strings.Count(m.Output().Stderr, text) }

// allJobs lists every job that a filter selects.
func (m *machine) allJobs(t *testing.T, filter job.Filter) (jobs []job.Job) {
	t.Helper()
	for page := (service.Page{Limit: service.MaxPageSize}); ; {
		list, err := m.api.Jobs(t.Context(), filter, page)
		if err != nil {
			t.Fatal(err)
		}
		if jobs, page.Cursor = append(jobs, list.Items...), list.Next; page.Cursor == "" {
			return jobs
		}
	}
}

func (m *machine) awaitIdle(t *testing.T) {
	t.Helper()
	harness.Eventually(t, fmt.Sprint("node ", m.name, " sees no job in hand"), func() bool {
		open := job.Filter{States: []job.State{job.Queued, job.Running, job.Cancelling}}
		list, err := m.api.Jobs(t.Context(), open, service.Page{Limit: 1})
		return err == nil && len(list.Items) == 0
	})
}
