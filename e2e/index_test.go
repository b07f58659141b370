package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/action/index/indextest"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model/modeltest"
	"github.com/ecluse/ecluse/internal/service"
)

// indexedProject indexes a repo by a hook whose own queue is the gateway's.
func indexedProject(t testing.TB, repo *gittest.Repo, provider *modeltest.Provider, limits string) *harness.Project {
	p := harness.New(t, fmt.Sprintf(`
project: docs
repos:
  app: {url: %q, poll: 0s}
queues:
  ai:
    %s
    retry: {base: 10ms, attempts: 20}
    upstream: {url: %q, headers: {Authorization: "Bearer ${KEY}"}}
hooks:
  reindex:
    on: push
    queue: ai
    index: {via: ai, model: small, chunk_bytes: 100, batch: 4}
`, repo.Dir, limits, provider.URL))
	p.Env = []string{"KEY=" + modeltest.Key}
	return p
}

func indexOf(p *harness.Project, project string) indextest.Place {
	return indextest.File(p.Path(".ecluse/indexes/" + project + "/reindex.db"))
}

// edit commits a few new, changed, renamed and removed files.
func edit(repo *gittest.Repo, random *rand.Rand) {
	name := func() string { return fmt.Sprintf("d%d/%d.md", random.IntN(2), random.IntN(6)) }
	if present := strings.Fields(repo.Git("ls-files")); len(present) > 2 {
		repo.Git("rm", "--quiet", present[0])
		repo.Git("mv", present[1], fmt.Sprintf("moved%d.md", random.Int()))
	}
	for range 3 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			fmt.Fprintf(&text, "# Part %d\n\nIt has words enough to stand alone.\n\n", random.IntN(60))
		}
		repo.Write(name(), text.String())
	}
	repo.Write(name(), []string{"", "\x00", "caf\xe9"}[random.IntN(3)])
	repo.Commit("edit", fmt.Sprintf("new%d.txt", random.IntN(3)))
	repo.Write("stamp.txt", fmt.Sprint("never seen before ", random.Int()))
	repo.Commit("stamp")
}

func TestAfterAnyHistoryOneRunLeavesTheIndexAsIfBuiltAfresh(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, repo := rand.New(rand.NewPCG(seed, 8)), gittest.New(t)
			// While stall is set, a request hangs until its caller has gone.
			var stall atomic.Bool
			var stalled atomic.Int64
			provider := modeltest.New(t, modeltest.Options{Before: func(_ int, _ http.ResponseWriter, r *http.Request) bool {
				if !stall.Load() {
					return false
				}
				stalled.Add(1)
				<-r.Context().Done()
				stalled.Add(-1)
				return true
			}})
			edit(repo, random)
			p := indexedProject(t, repo, provider, "concurrency: 3")
			server := p.Serve()
			push := func() {
				edit(repo, random)
				p.Run("push")
			}
			midway := func(stop func()) func() {
				return func() {
					stall.Store(true)
					p.Run("push") // A first sight starts nothing.
					push()
					harness.Eventually(t, "a request is in flight", func() bool { return stalled.Load() > 0 })
					stop()
					stall.Store(false)
				}
			}
			cancel := func() { p.Run("cancel", "--hook", "reindex") }
			steps := []func(){
				push, cancel,
				func() { p.Run("backfill", "--force", "--detach") },
				func() { repo.Git("reset", "--quiet", "--hard", "HEAD~"); p.Run("push"); repo.Commit("on") },
				func() { repo.Git("reset", "--quiet", "--hard", "HEAD~"); push() },
				func() { push(); server.Kill(); server.Restart() },
				midway(func() {
					cancel()
					harness.Eventually(t, "the requests have been aborted", func() bool { return stalled.Load() == 0 })
				}),
				midway(func() { server.Kill(); stall.Store(false); server.Restart() }),
			}
			for _, i := range random.Perm(len(steps)) {
				steps[i]()
			}
			p.Run("run", "reindex")

			fresh := indexedProject(t, repo, provider, "concurrency: 3")
			fresh.Run("run", "reindex")
			want := indexOf(fresh, "docs").Dump(t)
			if diff := cmp.Diff(want, indexOf(p, "docs").Dump(t)); diff != "" || len(want) < 20 {
				t.Errorf("of %d rows (-afresh +after the history):\n%s", len(want), diff)
			}
			if failed := p.Run("jobs", "--state", "failed", "--json").JSON[[]job.Job](); len(failed) > 0 {
				t.Errorf("a job failed: %s", *failed[0].Error)
			}
		})
	}
}

func TestAnIndexKeepsWithinABudgetThatItsTextWouldOverrun(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	for i := range 60 {
		// These have twice the tokens that their length suggests.
		repo.Write(fmt.Sprint(i, ".txt"), fmt.Sprint(i, strings.Repeat(" a", 45)))
	}
	repo.Commit("dense text")
	provider := modeltest.New(t, modeltest.Options{Tokens: 2000, Window: harness.Patience * 60})
	p := indexedProject(t, repo, provider, "concurrency: 16\n    budget: 2000/1h")
	p.Serve()
	p.Run("run", "reindex", "--detach")
	harness.Eventually(t, "the budget is spent", func() bool { return len(provider.Embedded()) == 2000/46 })
	p.Run("cancel", "--hook", "reindex")
	if provider.Refused() > 0 {
		t.Errorf("%d requests were refused", provider.Refused())
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	withAndWithoutServer(t, func(t *testing.T, serve func(*harness.Project)) {
		repo, provider := gittest.New(t), modeltest.New(t, modeltest.Options{Dimensions: 512})
		repo.Write("docs/locks.md", "# Locks\n\nA lock lifts \x1b[31mboats.\n")
		repo.Commit("Bread needs flour", "bread.txt")
		p := indexedProject(t, repo, provider, "rate: 3/1h")
		serve(p)
		refused := func(code int, want string, args ...string) {
			t.Helper()
			if got := p.Start(append([]string{"search"}, args...)...).Wait(code); !strings.Contains(got.Stderr, want) {
				t.Errorf("want %q from %s", want, got)
			}
		}
		refused(1, "ecluse run reindex", "reindex", "boats")
		refused(2, "a question has", "reindex", " ")
		refused(2, "from 1 to 100", "reindex", "boats", "--limit", "101")
		p.Run("run", "reindex")

		got := p.Run("search", "reindex", "what lifts a lock?", "--limit", "1")
		if !strings.HasPrefix(got.Stdout, "docs/locks.md:1-3  0.") || !strings.Contains(got.Stdout, "  A lock lifts") ||
			strings.Contains(got.Stdout, "\x1b") || strings.Contains(got.Stdout, "Bread") || !slices.Contains(provider.Embedded(), "what lifts a lock?") {
			t.Errorf("got %s", got)
		}

		// The job and its one request were two starts, so the question was the last.
		p.Run("run", "reindex", "--detach")
		if queue := p.Run("queue", "list", "--json").JSON[[]service.Queue]()[0]; queue.OpensAt.IsZero() {
			t.Errorf("the rate is not spent: %+v", queue)
		}
	})
}
