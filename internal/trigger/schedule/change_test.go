package schedule_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	tt "github.com/ecluse/ecluse/internal/trigger/triggertest"
)

type spec = service.ScheduleSpec

func change(s spec) service.ScheduleChange {
	return service.ScheduleChange{Hook: "work", Spec: s, Reason: "why not"}
}

func next(t *testing.T, n *tt.Node, preview ...spec) (seconds []int) {
	request := service.DatesRequest{Hook: "work", Count: 2, Spec: append(preview, spec{})[0]}
	for _, due := range tt.Must(n.NextDates(t.Context(), request)) {
		seconds = append(seconds, second(due))
	}
	return seconds
}

func shown(t *testing.T, n *tt.Node) service.Schedule {
	return tt.Must(n.Schedules(t.Context(), ""))[0]
}

func TestAnOverrideLastsUntilResetOrUntilTheFileChanges(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		ctx := service.WithCaller(t.Context(), service.Caller{Name: "ops"})
		scheduled(w, calendar.Spec{Every: "100s", Timezone: "UTC"}, nil)
		server, command := w.Open(engine.AllWork), w.Open(engine.NoWork)
		w.Jump(epoch().Add(3e9))
		tt.Want(t, "preview", next(t, command, spec{Every: "5s"}), 8, 13)
		tt.Want(t, "dates after a preview", next(t, command), 100, 200)

		tt.Must(command.SetSchedule(ctx, change(spec{Every: "5s"})))
		until(w, 9)
		server.Reload()
		tt.Must(command.SetSchedule(ctx, change(spec{Overlap: "queue"})))
		until(w, 14)
		tt.Want(t, "runs", runs(w), "8@8", "13@13")
		if s := shown(t, server); s.File.Every != "100s" || s.Spec.Every != "5s" || s.Override.By != "ops" || s.Override.Reason != "why not" {
			t.Errorf("shown as %+v", s)
		}

		if s := tt.Must(command.ResetSchedule(ctx, change(spec{}))); s.Override != nil || second(s.NextAt) != 100 {
			t.Errorf("after a reset: %+v", s)
		}
		tt.Must(command.SetSchedule(ctx, change(spec{Cron: "@daily"})))
		scheduled(w, calendar.Spec{Every: "30s", Timezone: "UTC"}, nil)
		server.Reload()
		if s := shown(t, server); s.Override != nil || second(s.NextAt) != 45 {
			t.Errorf("after an edit: %+v", s)
		}

		var audit []string
		for _, entry := range tt.Must(server.Audit(ctx, service.AuditFilter{}, service.Page{})).Items {
			audit = append(audit, entry.By+" "+entry.Action+" "+entry.Detail)
		}
		tt.Want(t, "audit", audit,
			"ops schedule.set every: 100s → none; cron: none → @daily", "ops schedule.reset every: 5s → 100s; overlap: queue → none",
			"ops schedule.set overlap: none → queue", "ops schedule.set every: 100s → 5s")
	})
}

func TestAnyHookCanBeGivenASchedule(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		w.Hook("work", nil)
		n := w.Open(engine.AllWork)
		tt.Must(n.SetSchedule(t.Context(), change(spec{At: "2000-01-01 01:00:05"})))
		n.Reload()
		until(w, 20)
		tt.Want(t, "runs, on the project's clock", runs(w), "5@5")
		if s := shown(t, n); s.State != "finished" || s.File != nil {
			t.Errorf("shown as %+v", s)
		}
		if s := tt.Must(n.ResetSchedule(t.Context(), change(spec{}))); s.State != "none" {
			t.Errorf("after a reset: %+v", s)
		}

		tt.Must(n.SetSchedule(t.Context(), change(spec{Every: "5s"})))
		clear(w.Hooks)
		if n.Reload(); len(tt.Must(n.Schedules(t.Context(), ""))) > 0 {
			t.Error("a schedule outlived its hook")
		}
	})
}

func TestThePausedDatesDoNotRun(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "10s", Missed: "all"}, nil)
		n := w.Open(engine.AllWork)
		until(w, 15)
		tt.Must(n.PauseSchedule(t.Context(), change(spec{})))
		n.Stop()
		n = w.Open(engine.AllWork)
		until(w, 45)
		if s := shown(t, n); s.State != "paused" || !s.NextAt.IsZero() {
			t.Errorf("shown as %+v", s)
		}
		tt.Must(n.ResumeSchedule(t.Context(), change(spec{})))
		until(w, 50)
		tt.Want(t, "history", history(t, n), "10 succeeded", "20-40 skipped the schedule was paused", "50 succeeded")
	})
}

func TestAMistakeNamesItsFieldAndChangesNothing(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "10s"}, nil)
		n := w.Open(engine.NoWork)
		for bad, field := range map[spec]string{
			{}:                                  "spec",
			{Every: "2 fortnights"}:             "spec.every",
			{Every: "none"}:                     "spec.every",
			{Every: "1\nday"}:                   "spec.every",
			{Every: "day", Cron: "@daily"}:      "spec.cron",
			{Cron: "0 0 30 2 *"}:                "spec.cron",
			{Cron: strings.Repeat("1,", 10000)}: "spec.cron",
			{At: "03/04/2027"}:                  "spec.at",
			{At: "1999-01-01"}:                  "spec.at",
			{Timezone: "Mars/Olympus"}:          "spec.timezone",
			{Missed: "twice"}:                   "spec.missed",
		} {
			_, err := n.SetSchedule(t.Context(), change(bad))
			if p, ok := errors.AsType[*problem.Error](err); !ok || p.Field != field {
				t.Errorf("%.80v: %v, want a mistake in %s", bad, err, field)
			}
		}
		tt.Want(t, "dates", next(t, n), 10, 20)
		_, err := n.PauseSchedule(t.Context(), service.ScheduleChange{Hook: "worke"})
		if problem.KindOf(err) != problem.NotFound || !strings.Contains(err.Error(), `"work"`) {
			t.Errorf("a misspelt hook: %v", err)
		}
	})
}
