package calendar_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/problem"
)

type spec = calendar.Spec

func compile(t testing.TB, s spec) *calendar.Schedule {
	t.Helper()
	schedule, err := calendar.Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	return schedule
}

func TestDates(t *testing.T) {
	const newYork = "America/New_York"
	spring := "2026-03-07T02:30-05 2026-03-08T03:30-04 2026-03-09T02:30-04"
	autumn := "2026-10-31T01:30-04 2026-11-01T01:30-04 2026-11-02T01:30-05"
	for _, c := range []struct {
		spec         spec
		stored, want string
	}{
		{spec{Every: "1 day", Start: "2026-01-01 02:30", Timezone: newYork}, "2026-03-07", spring},
		{spec{Cron: "30 2 * * *", Timezone: newYork}, "2026-03-07", spring},
		{spec{Every: "day", Start: "2026-01-01 01:30", Timezone: newYork}, "2026-10-31", autumn},
		{spec{Cron: "30 1 * * *", Timezone: newYork}, "2026-10-31", autumn},
		{spec{Every: "1d", Start: "2026-03-08 02:30", Timezone: newYork}, "2026-01-01", "2026-03-08T03:30-04 2026-03-09T02:30-04 2026-03-10T02:30-04"},
		{spec{Every: "daily", Start: "2020-10-24 00:01", Timezone: "Europe/Berlin"}, "2020-01-01", "2020-10-24T00:01+02 2020-10-25T00:01+02 2020-10-26T00:01+01"},
		{spec{Every: "month", Start: "2027-01-31"}, "2027-02-01", "2027-02-28T00:00+00 2027-03-31T00:00+00 2027-04-30T00:00+00"},
		{spec{Every: "1 Year", Start: "2024-02-29"}, "2026-01-01", "2026-02-28T00:00+00 2027-02-28T00:00+00 2028-02-29T00:00+00"},
		{spec{Every: "2 Weeks"}, "2027-01-01", "2027-01-15T00:00+00 2027-01-29T00:00+00 2027-02-12T00:00+00"},
		{spec{Every: "24 hours", Timezone: newYork}, "2026-03-07", "2026-03-07T19:00-05 2026-03-08T20:00-04 2026-03-09T20:00-04"},
		{spec{Cron: "@hourly", Start: "2026-11-01 01:00", Timezone: newYork}, "2026-01-01", "2026-11-01T01:00-04 2026-11-01T01:00-05 2026-11-01T02:00-05"},
		{spec{Cron: "0 0 13 * FRI"}, "2027-01-02", "2027-01-08T00:00+00 2027-01-13T00:00+00 2027-01-15T00:00+00"},
		{spec{Cron: "0 0 29 2 *"}, "2095-01-01", "2096-02-29T00:00+00 2104-02-29T00:00+00 2108-02-29T00:00+00"},
		{spec{At: "2027-05-01T10:00:00+02:00"}, "2027-01-01", "2027-05-01T08:00+00"},
	} {
		schedule, stored := compile(t, c.spec), at(t, c.stored+"T00:00:00Z")
		var got []string
		for due, ok := schedule.Next(stored, stored); ok && len(got) < 3; due, ok = schedule.Next(stored, due) {
			got = append(got, due.Format("2006-01-02T15:04-07"))
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%+v:\n got %v\nwant %v", c.spec, got, c.want)
		}
	}
}

func TestLatestPassesOverMissedDates(t *testing.T) {
	stored := at(t, "2027-01-01T00:00:00Z")
	for _, c := range []struct {
		spec        spec
		away, after time.Duration
	}{
		{spec{Every: "5s"}, time.Hour + 2*time.Second, time.Hour},
		{spec{Every: "8h"}, 9 * time.Hour, 8 * time.Hour},
		{spec{Cron: "* * * * *"}, 2_000_000 * time.Hour, 2_000_000 * time.Hour},
		{spec{Every: "8h"}, time.Hour, 0},
	} {
		due, ok := compile(t, c.spec).Latest(stored, stored, stored.Add(c.away))
		if ok != (c.after > 0) || ok && due.Sub(stored) != c.after {
			t.Errorf("%+v: %v, %v", c.spec, due, ok)
		}
	}
}

func TestOneIntervalEitherWay(t *testing.T) {
	run := at(t, "2027-03-29T09:00:00Z") // a Monday
	for s, want := range map[spec]string{
		{Every: "month"}: "2027-02-28T09:00:00Z", {Cron: "0 9 * * 1-5"}: "2027-03-26T09:00:00Z", {At: "2027-03-29"}: "2027-03-22T09:00:00Z",
	} {
		if got := compile(t, s).IntervalBefore(run); !got.Equal(at(t, want)) {
			t.Errorf("%+v: %v", s, got)
		}
	}
	schedule := compile(t, spec{Every: "week", CountFrom: "Finish"})
	if got := schedule.AfterFinish(run); !schedule.FromFinish || !got.Equal(at(t, "2027-04-05T09:00:00Z")) {
		t.Error(got)
	}
}

func TestImpossibleSchedulesBlameTheirField(t *testing.T) {
	for s, field := range map[spec]string{
		{}: "every", {Every: "0 days"}: "every", {Every: "10ms"}: "every", {Every: "5"}: "every", {Every: "999999 years"}: "every",
		{Every: "day", Cron: "@daily"}: "cron", {Cron: "0 0 30 2 *"}: "cron", {Cron: "* * * * * *"}: "cron", {Cron: "@every 5m"}: "cron",
		{Cron: "TZ=UTC 0 0 * * *"}: "cron", {Cron: "*/90 * * * *"}: "cron", {At: "03/04/2027"}: "at", {At: "2027-01-01", Start: "2027-01-01"}: "start",
		{Every: "day", Timezone: "Local"}: "timezone", {Every: "day", Missed: "never"}: "missed", {Every: "day", Overlap: "x"}: "overlap",
		{Cron: "@daily", CountFrom: "finish"}: "count_from",
	} {
		_, err := calendar.Compile(s)
		if blamed, ok := errors.AsType[*problem.Error](err); !ok || blamed.Field != field {
			t.Errorf("%+v: %v; want a mistake in %s", s, err, field)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	f.Add("2 weeks", "", "2026-03-08 02:30")
	f.Add("", "*/7 1-3 * * sun", "")
	now := at(f, "2027-03-14T06:59:00Z")
	f.Fuzz(func(t *testing.T, every, cron, start string) {
		schedule, err := calendar.Compile(spec{Every: every, Cron: cron, Start: start, Timezone: "America/New_York"})
		if err != nil {
			return
		}
		due, ok := schedule.Next(now, now)
		if !ok || !due.After(now) || !schedule.IntervalBefore(now).Before(now) {
			t.Fatalf("next is %v, %v", due, ok)
		}
		if again, _ := schedule.Next(now, due.Add(-time.Nanosecond)); !again.Equal(due) {
			t.Errorf("next is %v, but %v from just before that", due, again)
		}
	})
}
