package figures_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

func counts(a service.Activity) service.Activity {
	a.RunTime = service.RunTime{}
	return a
}

func TestEveryProcessAddsToEveryResolution(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		database := storetest.Database(t)
		a, b := open(t, database, gate.Limits{}), open(t, database, gate.Limits{})
		a.finish(5, "0s")
		a.finish(1, "throttled")
		b.finish(2, "transient")
		b.finish(3, "permanent")
		for _, answer := range []gate.Answer{gate.Accepted, gate.Unavailable} {
			must.Get(b.engine.Acquire(t.Context(), "p/q", 0)).Done(gate.Reply{Answer: answer, Spent: 40})
		}
		a.close()
		b.close()

		reader := open(t, database, gate.Limits{})
		for _, last := range []string{"15m", "8h", "3d", "20d", "400d"} {
			queue, hook := reader.figures(last)
			must.Equal(t, "the hook in "+last, counts(hook.Total), service.Activity{Starts: 14, Refusals: 1, Errors: 7, Succeeded: 6, Failed: 5})
			must.Equal(t, "the queue in "+last, counts(queue.Total), service.Activity{Starts: 16, Refusals: 1, Errors: 8, Succeeded: 6, Failed: 5, Cost: 80})
		}
	})
}

func TestAChartShowsStartsAndBacklogAgainstTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := open(t, storetest.Database(t), gate.Limits{Concurrency: 20, MinDelay: 500 * time.Millisecond})
		time.Sleep(1100 * time.Millisecond)
		n.submit(12, "1m")
		time.Sleep(10 * time.Second)

		queue, hook := n.figures("10s")
		var starts, backlogs []int64
		for _, point := range queue.Points {
			starts, backlogs = append(starts, point.Starts), append(backlogs, point.Backlog)
			must.Equal(t, "limit", point.LimitPerSecond, 2)
		}
		must.Equal(t, "starts, of attempts that have not ended", fmt.Sprint(starts), "[2 4 4 2 0 0]")
		must.Equal(t, "backlogs", fmt.Sprint(backlogs), "[0 10 8 4 0 0]")
		must.Equal(t, "running", hook.Points[len(hook.Points)-1].Running, 12)
	})
}

func TestRunTimesAreRightToFivePercent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := open(t, storetest.Database(t), gate.Limits{})
		n.finish(60, "130ms")
		n.finish(38, "2.7s")
		n.finish(2, "9s")
		time.Sleep(2 * time.Second)
		queue, hook := n.figures("1m")
		for _, got := range []service.RunTime{queue.Total.RunTime, hook.Total.RunTime} {
			if math.Abs(got.Median/0.13-1) > 0.05 || math.Abs(got.P95/2.7-1) > 0.05 || math.Abs(got.Max-9) > 0.001 {
				t.Errorf("run times = %+v, want 0.13, 2.7 and 9", got)
			}
		}
	})
}

func TestAnIdleServerWritesNothingAndItsBacklogStillShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := open(t, storetest.Database(t), gate.Limits{})
		n.finish(3, "0s")
		must.Get(n.PauseQueue(t.Context(), service.QueueChange{Queue: "q"}))
		n.submit(7, "0s")
		time.Sleep(3 * time.Second)
		written := n.get((*store.View).Clock)
		time.Sleep(time.Minute)
		queue, _ := n.figures("10s")
		must.Equal(t, "backlog", queue.Points[0].Backlog, 7)
		must.Equal(t, "last write", n.get((*store.View).Clock), written)
	})
}

func TestEachChangeHasItsAuthorAndItsOwnFigures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := open(t, storetest.Database(t), gate.Limits{Concurrency: 3})
		ctx := service.WithCaller(t.Context(), service.Caller{Name: "ops"})
		n.finish(4, "1ms")
		must.Get(n.SetQueue(ctx, service.QueueChange{Queue: "q", Reason: "slower", Settings: map[gate.Setting]string{"concurrency": "2"}}))
		n.finish(5, "permanent")
		must.Get(n.Cancel(ctx, service.Selection{Hook: "h"}))
		n.declare(gate.Limits{Concurrency: 8}, 4)
		n.finish(6, "1ms")
		time.Sleep(2 * time.Second)

		history := func(series figures.Series) string {
			var lines []string
			for _, c := range n.get(func(v *store.View) figures.Eras { return figures.ErasOf(v, series) }).History(time.Now()) {
				lines = append(lines, fmt.Sprint(c.By, " ", c.Detail, " (", c.Reason, ") ", c.Before.Starts, c.After.Starts, c.After.FailureRate))
			}
			return strings.Join(lines, "; ")
		}
		must.Equal(t, "the queue's history", history(figures.Series{Kind: figures.Queue, Name: "p/q"}),
			"file concurrency: 2 → 8 () 5 6 0; ops concurrency: 3 → 2 (slower) 4 5 1")
		must.Equal(t, "the hook's history", history(figures.Series{Kind: figures.Hook, Name: "p/h"}), "file retry.attempts: 2 → 4 () 9 6 0")
		queue, _ := n.figures("1m")
		must.Equal(t, "marks", len(queue.Changes), 2)
		must.Equal(t, "starts", queue.Total.Starts, 15)
	})
}

func TestChangesMadeTogetherShareTheirFigures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := open(t, storetest.Database(t), gate.Limits{})
		n.finish(4, "1ms")
		must.Do(n.engine.Do(t.Context(), func(tx *engine.Tx) error {
			tx.NoteRedefinition("hook.set", "p", "h", "one")
			tx.NoteRedefinition("schedule.set", "p", "h", "two")
			return nil
		}))
		n.finish(6, "1ms")
		time.Sleep(2 * time.Second)
		changes := n.get(func(v *store.View) figures.Eras {
			return figures.ErasOf(v, figures.Series{Kind: figures.Hook, Name: "p/h"})
		}).History(time.Now())
		must.Equal(t, "changes", len(changes), 2)
		for _, c := range changes {
			must.Equal(t, "starts around "+c.Detail, [2]int64{c.Before.Starts, c.After.Starts}, [2]int64{4, 6})
		}
	})
}

func TestBadRequests(t *testing.T) {
	n := open(t, storetest.Database(t), gate.Limits{})
	for request, kind := range map[service.FiguresRequest]problem.Kind{
		{Last: "15"}: problem.Invalid, {Last: "0s"}: problem.Invalid, {Last: "401d"}: problem.Invalid,
		{Queue: "qq"}: problem.NotFound, {Hook: "q"}: problem.NotFound,
	} {
		_, err := n.Figures(t.Context(), request)
		must.Equal(t, fmt.Sprintf("%+v", request), problem.KindOf(err), kind)
	}
	for _, until := range []time.Time{time.Unix(-1e10, 0), time.Unix(0, 0), time.Unix(1e11, 0)} {
		points := must.Get(n.Figures(t.Context(), service.FiguresRequest{Last: "400d", Until: until})).Queues[0].Points
		must.Equal(t, "points until "+until.String(), len(points), 401)
		must.Equal(t, "in order", slices.IsSortedFunc(points, func(a, b service.Point) int { return a.At.Compare(b.At) }), true)
	}
}
