package push_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/push"
)

// node is an engine that queues jobs and runs none, with mirrors of its own.
type node struct {
	*engine.Engine
	t       *testing.T
	mirrors string
}

func newNode(t *testing.T) *node { return join(t, filepath.Join(t.TempDir(), "ecluse.db")) }

func join(t *testing.T, database string) *node {
	t.Helper()
	s, err := store.Open(t.Context(), database)
	must.Do(err)
	e, err := engine.Open(t.Context(), s, engine.Options{Scope: engine.NoWork})
	must.Do(err)
	t.Cleanup(func() {
		must.Do(e.Close(context.Background()))
		must.Do(s.Close())
	})
	hook := engine.Hook{Queue: "p/default"}
	must.Do(e.Declare(t.Context(), engine.Project{
		Name: "p", Queues: map[string]engine.Queue{"default": {}}, Hooks: map[string]engine.Hook{"commits": hook, "deploy": hook},
	}))
	return &node{e, t, t.TempDir()}
}

// target is a repo that starts one job for each commit, and one for each push.
func (n *node) target(name, url string) push.Target {
	return push.Target{
		Project: &config.Project{Name: "p", Hooks: map[string]*config.Hook{
			"commits": {On: config.On{Push: &config.Push{Repos: []string{name}}}},
			"deploy":  {On: config.On{Push: &config.Push{Repos: []string{name}, PerPush: true}}},
		}},
		Repo: &config.Repo{Name: name, URL: url},
		Git:  gitrepo.New(gitrepo.Source{Name: name, URL: url, Mirror: filepath.Join(n.mirrors, name)}),
	}
}

// expect looks, and checks how many jobs that queued.
func (n *node) expect(target push.Target, jobs int64) service.Look {
	n.t.Helper()
	look, err := push.Look(n.t.Context(), n.Engine, target)
	must.Do(err)
	if got := queued(look); got != jobs {
		n.t.Fatalf("the look queued %d jobs, want %d", got, jobs)
	}
	return look
}

func queued(look service.Look) int64 {
	if look.Batch == nil {
		return 0
	}
	return look.Batch.Total
}

func (n *node) read[T any](get func(v *store.View) T) T {
	n.t.Helper()
	value, err := n.Store().Get(n.t.Context(), get)
	must.Do(err)
	return value
}

func (n *node) health(repo string) store.RepoHealth {
	return n.read(func(v *store.View) store.RepoHealth { return v.RepoHealth("p/" + repo) })
}

func (n *node) backlog() job.Tally {
	return n.read(func(v *store.View) job.Tally { return v.Backlogs()["p/default"] })
}

func (n *node) watch(targets ...push.Target) *push.Watcher {
	watcher := push.NewWatcher(n.Engine, slog.New(slog.DiscardHandler))
	n.t.Cleanup(watcher.Close)
	watcher.Watch(targets)
	return watcher
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func history(t *testing.T, commits int) *gittest.Repo {
	origin := gittest.New(t, "--bare")
	origin.Import("main", commits)
	return origin
}

func TestFirstSightRunsNothingAndEachPushRunsOnce(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 5)
	target := n.target("app", origin.Serve("").URL)
	if !n.expect(target, 0).First {
		t.Error("not a first sight")
	}
	origin.Import("main", 25)
	if look := n.expect(target, 25+1); look.First || look.Batch.Title != "app: main" || look.Batch.Trigger != job.TriggerPush {
		t.Errorf("look = %+v, batch = %+v", look, look.Batch)
	}
	n.expect(target, 0)
}

func TestTheFirstPushToAnEmptyRepoRuns(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), gittest.New(t, "--bare")
	target := n.target("app", origin.Dir)
	n.expect(target, 0)
	origin.Import("main", 2)
	n.expect(target, 2+1)
}

func TestARepoThatIsEmptyForAWhileDoesNotReplayItsHistory(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 5)
	target, tip := n.target("app", origin.Dir), origin.Git("rev-parse", "main")
	n.expect(target, 0)
	origin.Git("update-ref", "-d", "refs/heads/main")
	n.expect(target, 0)
	origin.Git("update-ref", "refs/heads/main", tip)
	n.expect(target, 0)
}

func TestANewURLCarriesOnOnlyForTheSameHistory(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 5)
	n.expect(n.target("app", origin.Serve("").URL), 0)
	moved := origin.Clone("--bare")
	moved.Import("main", 2)
	n.expect(n.target("app", moved.Serve("").URL), 2+1)

	other := gittest.New(t)
	other.Commit("unrelated", "a")
	if !n.expect(n.target("app", other.Serve("").URL), 0).First {
		t.Error("an unrelated repo is not a first sight")
	}
}

func TestAHookThatIsAddedLaterGetsOnlyLaterPushes(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 5)
	target := n.target("app", origin.Serve("").URL)
	unwatched := target
	unwatched.Project = &config.Project{Name: "p"}
	n.expect(unwatched, 0)
	origin.Import("main", 3)
	n.expect(unwatched, 0)
	origin.Import("main", 1)
	n.expect(target, 1+1)
}

func TestNodesThatLookTogetherPlanEachPushOnce(t *testing.T) {
	t.Parallel()
	database, origin := filepath.Join(t.TempDir(), "ecluse.db"), history(t, 1)
	nodes, url := []*node{join(t, database), join(t, database)}, origin.Serve("").URL
	nodes[0].expect(nodes[0].target("app", url), 0)
	for range 3 {
		origin.Import("main", 4)
		var (
			looks sync.WaitGroup
			total atomic.Int64
		)
		for _, n := range append(nodes, nodes...) {
			looks.Go(func() {
				look, err := push.Look(t.Context(), n.Engine, n.target("app", url))
				if total.Add(queued(look)); err != nil {
					t.Error(err)
				}
			})
		}
		if looks.Wait(); total.Load() != 4+1 {
			t.Errorf("%d jobs, want 5", total.Load())
		}
	}
}

func TestJobsThatCannotBeQueuedLeaveTheRefsWhereTheyWere(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 1)
	target := n.target("app", origin.Dir)
	n.expect(target, 0)
	origin.Import("main", 2)
	target.Project.Hooks["undeclared"] = target.Project.Hooks["deploy"]
	if _, err := push.Look(t.Context(), n.Engine, target); err == nil || n.backlog().Queued != 0 {
		t.Fatalf("err = %v, backlog = %+v", err, n.backlog())
	}
	delete(target.Project.Hooks, "undeclared")
	n.expect(target, 2+1)
}

func TestAnUnreachableRepoIsAlertedBlocksNoOtherAndLosesNothing(t *testing.T) {
	t.Parallel()
	n, away, here := newNode(t), history(t, 1), history(t, 1)
	server := away.Serve("")
	targets := []push.Target{n.target("away", server.URL), n.target("here", here.Dir)}
	for _, target := range targets {
		target.Repo.Poll = 20 * time.Millisecond
	}
	n.watch(targets...).AwaitFirstLooks(t.Context())

	server.Down.Store(true)
	eventually(t, "the failure is shown", func() bool { return strings.Contains(n.health("away").Error, "503") })
	alerts := func(state string) []store.Alert {
		return n.read(func(v *store.View) []store.Alert { return v.Alerts("p", state, store.Never(), 10) })
	}
	eventually(t, "looks have kept failing", func() bool { return n.health("away").Failures >= 5 })
	if open := alerts(job.AlertOpen); len(open) != 1 || open[0].Subject != "away" || !strings.Contains(open[0].Message, "503") {
		t.Errorf("open alerts = %+v", open)
	}
	away.Import("main", 3)
	here.Import("main", 1)
	eventually(t, "the other repo's push is queued", func() bool { return n.backlog().Queued == 1+1 })
	server.Down.Store(false)
	eventually(t, "the repo is back", func() bool { return n.health("away").Error == "" })
	if got := n.backlog().Queued; got != 2+3+1 {
		t.Errorf("%d jobs, want 6", got)
	}
	if open, cleared := alerts(job.AlertOpen), alerts(job.AlertCleared); len(open) != 0 || len(cleared) != 1 {
		t.Errorf("open alerts = %+v, cleared = %+v", open, cleared)
	}
}

func TestWithoutPollingARepoIsLookedAtOnStartAndWhenAsked(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 1)
	target := n.target("app", origin.Dir)
	n.expect(target, 0)
	origin.Import("main", 1)
	watcher := n.watch(target)
	if watcher.AwaitFirstLooks(t.Context()); n.backlog().Queued != 2 {
		t.Fatalf("backlog at the start = %+v", n.backlog())
	}
	origin.Import("main", 1)
	must.Do(watcher.Ask(t.Context(), "p", "app"))
	eventually(t, "the push is queued", func() bool { return n.backlog().Queued == 4 })
}

func TestARequestIsOwedUntilSomeNodeLooks(t *testing.T) {
	t.Parallel()
	n, origin := newNode(t), history(t, 1)
	owed := func(v *store.View) []string { return v.ReposOwedALook(store.Never()) }
	must.Do(n.watch().Ask(t.Context(), "p", "app"))
	if got := n.read(owed); len(got) != 1 || got[0] != "p/app" {
		t.Errorf("owed before the look: %v", got)
	}
	n.expect(n.target("app", origin.Dir), 0)
	if got := n.read(owed); len(got) != 0 {
		t.Errorf("owed after the look: %v", got)
	}
}
