package engine_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

// networked is a world on PostgreSQL, some of whose nodes are behind a proxy.
type networked struct {
	*world
	*pgtest.Proxy
}

func simulateNetwork(t *testing.T, limits gate.Limits, test func(t *testing.T, w networked)) {
	database := storetest.Postgres(t)
	proxy := pgtest.NewProxy(t, database)
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, limits)
		w.database = database
		test(t, networked{w, proxy})
	})
}

func (w networked) openBehindProxy() *node {
	defer func(direct string) { w.database = direct }(w.database)
	w.database = w.URL
	return w.open(engine.AllWork)
}

func TestACutOffNodeStopsItsAttemptBeforeAnotherStartsIt(t *testing.T) {
	simulateNetwork(t, gate.Limits{Concurrency: 1}, func(t *testing.T, w networked) {
		const grace = 10 * time.Second
		w.hook("h", func(ctx context.Context, a job.Attempt) error {
			if a.Event().Attempt == 1 {
				<-ctx.Done()
				time.Sleep(grace)
			}
			return ctx.Err()
		})
		id := w.openBehindProxy().submit(spec("h", 1))
		other := w.open(engine.AllWork)
		time.Sleep(5 * time.Second)
		w.Set(pgtest.Down)
		ended := other.wait(id)
		w.Set(pgtest.Up)
		time.Sleep(time.Second)

		must.Equal(t, "attempts at once", w.widest, 1)
		must.Equal(t, "restarted within 30 s", w.started()[1].at < 35*time.Second, true)
		must.Equal(t, "ending", fmt.Sprint(ended.State, ended.Attempts), "succeeded2")
		must.Equal(t, "ending once the first node is back", other.job(id).EndedAt, ended.EndedAt)
	})
}

func TestAProcessThatOnlyLooksTakesNoLiveNodeForDead(t *testing.T) {
	simulateNetwork(t, gate.Limits{}, func(t *testing.T, w networked) {
		w.hook("h", takes(40*time.Second))
		w.open(engine.AllWork)
		onlooker := w.open(engine.NoWork)
		must.Equal(t, "attempts", onlooker.wait(onlooker.submit(spec("h", 1))).Attempts, 1)
	})
}

func TestAnOutageStartsNothingAndLosesNothing(t *testing.T) {
	simulateNetwork(t, gate.Limits{Concurrency: 2}, func(t *testing.T, w networked) {
		w.hook("h", takes(2*time.Second))
		nodes := []*node{w.openBehindProxy(), w.openBehindProxy()}
		batch := nodes[0].batch(specs("h", 1, 4)...)
		time.Sleep(time.Second)
		w.Set(pgtest.Down)
		_, err := nodes[0].engine.Submit(t.Context(), "p", spec("h", 5), "")
		must.Equal(t, "a submit", problem.KindOf(err), problem.Unavailable)
		time.Sleep(30 * time.Second)
		must.Equal(t, "starts", len(w.started()), 2)

		w.Set(pgtest.Up)
		must.Equal(t, "succeeded", nodes[1].finish(batch).Succeeded, 4)
		must.Equal(t, "starts", len(w.started()), 4)
	})
}

func TestACommitWhoseAnswerIsLostCountsOnce(t *testing.T) {
	limits := gate.Limits{Concurrency: 1, Rates: []gate.Rate{{Count: 3, Per: 20 * time.Second}}}
	simulateNetwork(t, limits, func(t *testing.T, w networked) {
		w.hook("h", func(ctx context.Context, a job.Attempt) error {
			w.LoseCommits(2)
			_, _ = io.WriteString(a.Log(), "once\n")
			defer w.LoseCommits(1)
			return takes(time.Second)(ctx, a)
		})
		w.open(engine.NoWork).batch(specs("h", 1, 3)...)
		n := w.openBehindProxy()
		time.Sleep(10 * time.Second)

		must.Equal(t, "starts within the rate", len(w.started()), 3)
		for _, j := range n.jobs(job.Filter{}) {
			must.Equal(t, "ending", fmt.Sprint(j.State, j.Attempts), "succeeded1")
			must.Equal(t, "log", string(must.Get(n.Log(t.Context(), j.ID, 0)).Data), "once\n")
		}
	})
}

func TestAChainMayHaveALongName(t *testing.T) {
	simulateNetwork(t, gate.Limits{}, func(_ *testing.T, w networked) {
		w.hook("h", takes(time.Second))
		var branch string
		for len(branch) < 8000 {
			branch += rand.Text() + "/"
		}
		n := w.open(engine.AllWork)
		n.finish(n.batch(specs("h", 1, 2, func(_ int, s *job.Spec) { s.Chain = branch })...))
		w.wantStarts("1@0", "2@1")
	})
}
