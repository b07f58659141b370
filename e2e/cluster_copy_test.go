package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

// busyProject has a server, a job that has ended, one that runs, and two that
// wait for a spent rate. It returns what is shown of those that stand still.
func busyProject(t *testing.T) (p *harness.Project, server *harness.Server, shown func() string) {
	p = harness.New(t, `
project: docs
queues:
  daily: {rate: [1/1d]}
hooks:
  spend: {queue: daily, run: 'echo >> spent; echo "a log"; echo kept > "$ECLUSE_ARTIFACTS/file"'}
  wait: {run: ./wait.sh}
`)
	p.Write("wait.sh", waitScript)
	server = p.Serve()
	detach(p, "spend", 3)
	detach(p, "wait", 1)
	p.AwaitLines("started", 1)
	harness.Eventually(t, "a job has ended", func() bool { return len(jobsOf(p, "--state", "succeeded")) == 1 })
	p.Run("token", "create", "dashboard")
	ended := jobsOf(p, "--state", "succeeded")[0].ID.String()
	return p, server, func() string {
		queues := p.Run("queue", "list", "--json").JSON[[]service.Queue]()
		daily := queues[slices.IndexFunc(queues, func(q service.Queue) bool { return q.Name == "daily" })]
		return daily.OpensAt.String() + p.Run("show", ended, "--json").Stdout + p.Run("logs", ended).Stdout + p.Run("token", "list", "--json").Stdout
	}
}

func checkCarriesOn(t *testing.T, p *harness.Project, before string, shown func() string) {
	t.Helper()
	p.Write("release", "")
	p.Serve()
	harness.Eventually(t, "the job that was running has been tried again", func() bool {
		j := jobsOf(p, "--hook", "wait")[0]
		return j.State == job.Succeeded && j.Attempts == 2
	})
	if after := shown(); after != before {
		t.Errorf("the copy shows\n%s\nin place of\n%s", after, before)
	}
	if spent, queued := len(p.Lines("spent")), len(jobsOf(p, "--state", "queued")); spent != 1 || queued != 2 {
		t.Errorf("%d starts of one a day, and %d jobs queued", spent, queued)
	}
}

func TestAMigratedStoreCarriesOn(t *testing.T) {
	t.Parallel()
	database := storetest.Postgres(t)
	p, server, shown := busyProject(t)
	before := shown()
	refused := func(code int, want string, args ...string) {
		t.Helper()
		if result := p.Start(args...).Wait(code); !strings.Contains(result.Stderr, want) {
			t.Errorf("want %q from %s", want, result)
		}
	}
	refused(2, "say where to", "migrate")
	refused(1, "is in use", "migrate", database)
	server.Kill()
	if result := p.Run("migrate", database); !strings.Contains(result.Stdout, "4 jobs") {
		t.Error(result)
	}
	refused(2, "has moved to PostgreSQL", "jobs")

	p.Env = append(p.Env, "ECLUSE_DATABASE="+database)
	refused(2, "pg_dump", "backup", "copy.db")
	checkCarriesOn(t, p, before, shown)
}

func TestARestoredBackupCarriesOn(t *testing.T) {
	t.Parallel()
	p, server, shown := busyProject(t)
	before := shown()
	p.Run("backup", "copy.db")
	p.Run("cancel", "--hook", "spend")
	server.Kill()

	files, _ := filepath.Glob(p.Path(".ecluse/ecluse.db*"))
	for _, file := range files {
		if err := os.RemoveAll(file); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Rename(p.Path("copy.db"), p.Path(".ecluse/ecluse.db")); err != nil {
		t.Fatal(err)
	}
	checkCarriesOn(t, p, before, shown)
}
