package schedule_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
	tt "github.com/ecluse/ecluse/internal/trigger/triggertest"
)

// PostgreSQL cannot run in simulated time, so this moves the wall clock by hand.
func TestServersThatComeAndGoFireEachDateOnce(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		var broken atomic.Bool
		w := tt.New(t, storetest.Database(t))
		b := following(w, nil, nil)
		daily := calendar.Spec{Every: "day", Start: "2000-01-02"}
		w.Hook("plain", failingWhile(&broken))
		w.Listen(nil)
		w.Schedules["plain"] = schedule.Definition{Spec: daily}
		w.Schedules["work"] = schedule.Definition{Spec: daily, Commits: &schedule.Commits{Repo: "app", Chunk: 10}}
		w.Jump(epoch())
		servers := []*tt.Node{w.Open(engine.AllWork), w.Open(engine.AllWork), w.Open(engine.AllWork)}
		for day := 1; day <= 4; day++ {
			broken.Store(day == 2 || day == 3)
			b.tip.Store(int64(day))
			w.Jump(epoch().AddDate(0, 0, day))
			servers[day%3].Reload()
			awaitRuns(t, servers[0], 2*day)
			servers[day%3].Stop()
			servers[day%3] = w.Open(engine.AllWork)
		}

		var got []string
		for _, start := range append(w.Starts("plain"), w.Starts("work")...) {
			got = append(got, fmt.Sprint(start.Hook, start.Window.To.Day()))
		}
		tt.Want(t, "runs", got, "plain2", "plain3", "plain4", "plain5", "work2", "work3", "work4", "work5")
		tt.Want(t, "notices", w.Notices(), "hook plain open", "hook plain cleared")
		if kinds := tt.Must(servers[0].ErrorKinds(t.Context(), "")); len(kinds) != 1 || kinds[0].Count != 2 {
			t.Errorf("error kinds: %+v", kinds)
		}
		if past := tt.Must(servers[0].Alerts(t.Context(), service.AlertFilter{State: job.AlertCleared}, service.Page{})); len(past.Items) != 1 {
			t.Errorf("past alerts: %+v", past)
		}
		if s := tt.Must(servers[0].Schedules(t.Context(), ""))[1]; s.Commits.Covered != "4" || len(history(t, servers[0])) != 4 {
			t.Errorf("shown as %+v", s)
		}
	})
}

// awaitRuns waits until there have been so many runs, and all work has ended.
func awaitRuns(t *testing.T, n *tt.Node, runs int) {
	done := func(v *store.View) bool {
		return len(v.SelectBatches(job.Filter{Trigger: job.TriggerSchedule}, 100)) >= runs && len(v.OpenBatches(1)) == 0
	}
	for deadline := time.Now().Add(time.Minute); !tt.Must(n.Engine.Store().Get(t.Context(), done)); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("run %d never ended", runs)
		}
	}
}
