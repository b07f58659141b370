package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
	tt "github.com/ecluse/ecluse/internal/trigger/triggertest"
)

// epoch is when simulated time begins.
func epoch() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) }

func second(t time.Time) int { return int(t.Sub(epoch()).Round(time.Second).Seconds()) }

// until sleeps to just past a second of the wall clock.
func until(w *tt.World, seconds int) {
	time.Sleep(epoch().Add(time.Duration(seconds)*time.Second + 400*time.Millisecond).Sub(w.Now()))
}

// scheduled adds the hook "work" with a schedule.
func scheduled(w *tt.World, spec calendar.Spec, run tt.Action) {
	w.Hook("work", run)
	w.Schedules["work"] = schedule.Definition{Spec: spec}
}

// runs spells each attempt of "work" as "window's end@start", in seconds.
func runs(w *tt.World) (all []string) {
	for _, start := range w.Starts("work") {
		all = append(all, fmt.Sprintf("%d@%d", second(start.Window.To), second(start.At)))
	}
	return all
}

// history spells the entries of "work", oldest first.
func history(t *testing.T, n *tt.Node) (all []string) {
	for _, run := range slices.Backward(tt.Must(n.ScheduleRuns(t.Context(), "", "work"))) {
		entry := fmt.Sprint(second(run.DueAt))
		if !run.Until.IsZero() {
			entry += fmt.Sprint("-", second(run.Until))
		}
		all = append(all, strings.TrimSpace(entry+" "+run.Outcome+" "+run.Reason))
	}
	return all
}

const (
	missed     = " skipped no server was running, or the clock jumped"
	overlapped = " skipped the previous run had not ended"
)

func TestCalendarDatesFireOnceEach(t *testing.T) {
	for _, c := range []struct {
		name        string
		spec        calendar.Spec
		from, until string
		want        []string
	}{
		{
			"a time that the clocks skip", calendar.Spec{Every: "day", Start: "2026-03-07 02:30", Timezone: "America/New_York"},
			"2026-03-07", "2026-03-10", []string{"03-07 02:30 EST", "03-08 03:30 EDT", "03-09 02:30 EDT"},
		},
		{
			"a time that the clocks repeat", calendar.Spec{Cron: "30 1 * * *", Timezone: "America/New_York"},
			"2026-10-31", "2026-11-03", []string{"10-31 01:30 EDT", "11-01 01:30 EDT", "11-02 01:30 EST"},
		},
		{
			"a long day", calendar.Spec{Every: "1 day", Start: "2020-10-24 00:01", Timezone: "Europe/Berlin"},
			"2020-10-24", "2020-10-27", []string{"10-24 00:01 CEST", "10-25 00:01 CEST", "10-26 00:01 CET"},
		},
		{
			"short months", calendar.Spec{Every: "month", Start: "2027-01-31 12:00"},
			"2027-02-01", "2027-05-03", []string{"02-28 12:00 UTC", "03-31 12:00 UTC", "04-30 12:00 UTC"},
		},
		{"a single date", calendar.Spec{At: "2027-01-04 09:00"}, "2027-01-04", "2027-01-06", []string{"01-04 09:00 UTC"}},
		{"a date before it was stored", calendar.Spec{At: "2027-01-03 09:00"}, "2027-01-04", "2027-01-06", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			tt.Simulate(t, func(t *testing.T, w *tt.World) {
				zone := tt.Must(calendar.ParseZone(c.spec.Timezone))
				from, end := tt.Must(calendar.ParseTime(c.from, zone)), tt.Must(calendar.ParseTime(c.until, zone))
				scheduled(w, c.spec, nil)
				w.Jump(from)
				w.Open(engine.AllWork)
				step := end.Sub(from) / 150
				for at := from; at.Before(end); at = at.Add(step) {
					w.Jump(at)
					time.Sleep(1100 * time.Millisecond)
				}
				var got []string
				for _, start := range w.Starts("work") {
					if late := start.At.Sub(start.Window.To); late < 0 || late > step+time.Second {
						t.Errorf("the run of %s was %s late", start.Window.To, late)
					}
					got = append(got, start.Window.To.In(zone).Format("01-02 15:04 MST"))
				}
				tt.Want(t, "runs", got, c.want...)
			})
		})
	}
}

func TestAJumpOfTheClockMakesOneRun(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "5 seconds"}, nil)
		n := w.Open(engine.AllWork)
		until(w, 6)
		w.Jump(w.Now().Add(time.Hour))
		until(w, 3610)
		tt.Want(t, "runs", runs(w), "5@5", "3605@3607", "3610@3610")
		tt.Want(t, "history", history(t, n), "5 succeeded", "10-3600"+missed, "3605 succeeded", "3610 succeeded")

		w.Jump(w.Now().Add(-30 * time.Second))
		until(w, 3615)
		tt.Want(t, "runs after a jump back", runs(w)[3:], "3615@3615")
	})
}

func TestARunComesOnWaking(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "8 hours"}, nil)
		w.Open(engine.AllWork)
		until(w, 1)
		w.Jump(epoch().Add(9 * time.Hour))
		time.Sleep(time.Second)
		tt.Want(t, "runs", runs(w), "28800@32401")
	})
}

func TestMissedDates(t *testing.T) {
	for policy, want := range map[string][]string{
		"once": {"10 succeeded", "20-30" + missed, "40 succeeded", "50 succeeded"},
		"skip": {"10 succeeded", "20-40" + missed, "50 succeeded"},
		"all":  {"10 succeeded", "20 succeeded", "30 succeeded", "40 succeeded", "50 succeeded"},
	} {
		t.Run(policy, func(t *testing.T) {
			tt.Simulate(t, func(t *testing.T, w *tt.World) {
				scheduled(w, calendar.Spec{Every: "10s", Missed: policy}, tt.Takes(3*time.Second))
				n := w.Open(engine.AllWork)
				until(w, 15)
				n.Stop()
				w.Open(engine.OwnWork)
				until(w, 45)
				tt.Want(t, "runs with no server", runs(w), "10@10")
				n = w.Open(engine.AllWork)
				until(w, 59)
				tt.Want(t, "history", history(t, n), want...)
				from := -1
				for _, start := range w.Starts("work") {
					if from >= 0 && second(start.Window.From) != from {
						t.Errorf("the window %v does not follow the one that ended at %d", start.Window, from)
					}
					from = second(start.Window.To)
				}
			})
		})
	}
}

func TestMissedDatesAndHistoryAreBounded(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "1 hour", Missed: "all"}, nil)
		w.Open(engine.NoWork)
		w.Jump(epoch().Add(1000*time.Hour + time.Minute))
		n := w.Open(engine.AllWork)
		time.Sleep(time.Minute)
		starts, kept := w.Starts("work"), history(t, n)
		if len(starts) != 100 || second(starts[0].Window.To) != 901*3600 || len(kept) != 100 || kept[99] != "3600000 succeeded" {
			t.Errorf("runs %v\nhistory %q", runs(w), kept)
		}
	})
}

func TestOverlap(t *testing.T) {
	for policy, want := range map[string]struct{ runs, history []string }{
		"skip":   {[]string{"10@10", "40@40"}, []string{"10 succeeded", "20-30" + overlapped, "40 running"}},
		"queue":  {[]string{"10@10", "20@35"}, []string{"10 succeeded", "20 running"}},
		"cancel": {[]string{"10@10", "20@20", "30@30", "40@40"}, []string{"10 cancelled", "20 cancelled", "30 cancelled", "40 running"}},
	} {
		t.Run(policy, func(t *testing.T) {
			tt.Simulate(t, func(t *testing.T, w *tt.World) {
				scheduled(w, calendar.Spec{Every: "10s", Overlap: policy}, tt.Takes(25*time.Second))
				n := w.Open(engine.AllWork)
				until(w, 45)
				tt.Want(t, "runs", runs(w), want.runs...)
				tt.Want(t, "history", history(t, n), want.history...)
			})
		})
	}
}

func TestOverrunsOpenOneAlert(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "10s"}, func(ctx context.Context, event job.Event) error {
			if second(event.Window.To) > 80 {
				return nil
			}
			return tt.Takes(15*time.Second)(ctx, event)
		})
		w.Listen(nil)
		n := w.Open(engine.AllWork)
		until(w, 55)
		tt.Want(t, "notices after two", w.Notices())
		until(w, 85)
		tt.Want(t, "notices after four", w.Notices(), "schedule work open")
		if slow := tt.Must(n.ScheduleRuns(t.Context(), "", "work"))[1]; !slow.Overran || int(slow.Seconds) != 15 {
			t.Errorf("the last slow run is %+v", slow)
		}
		until(w, 95)
		tt.Want(t, "notices", w.Notices(), "schedule work open", "schedule work cleared")
	})
}

func TestCountingFromTheFinish(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "10s", CountFrom: "finish"}, tt.Takes(13*time.Second))
		n := w.Open(engine.AllWork)
		until(w, 24)
		n.Stop()
		n = w.Open(engine.AllWork)
		tt.Want(t, "next dates", next(t, n), 33, 43)
		until(w, 60)
		tt.Want(t, "runs", runs(w), "10@10", "33@33", "56@56")
	})
}

func TestAFailedRunAlertsAndWaitsForTheNextDate(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		scheduled(w, calendar.Spec{Every: "10s"}, func(_ context.Context, event job.Event) error {
			if second(event.Window.To) == 20 {
				return errors.New("no")
			}
			return nil
		})
		w.Listen(nil)
		n := w.Open(engine.AllWork)
		until(w, 30)
		tt.Want(t, "history", history(t, n), "10 succeeded", "20 failed", "30 succeeded")
		tt.Want(t, "notices", w.Notices(), "hook work open", "hook work cleared")
		var froms []int
		for _, start := range w.Starts("work") {
			froms = append(froms, second(start.Window.From))
		}
		tt.Want(t, "where windows begin", froms, 0, 10, 10)
	})
}
