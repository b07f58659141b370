package calendar

import (
	"time"

	"github.com/ecluse/ecluse/internal/units"
)

// Missed says what becomes of the dates that passed while nothing was running.
type Missed string

// The dates that were missed run once for them all, not at all, or one by one.
const (
	MissedOnce Missed = "once"
	MissedSkip Missed = "skip"
	MissedAll  Missed = "all"
)

// Overlap says what becomes of a date that finds the previous run unfinished.
type Overlap string

// The new run is skipped, waits its turn, or cancels the previous one.
const (
	OverlapSkip   Overlap = "skip"
	OverlapQueue  Overlap = "queue"
	OverlapCancel Overlap = "cancel"
)

// Schedule is a compiled Spec. Its dates are in Zone, and the cost of finding
// one does not grow with its distance.
type Schedule struct {
	Zone    *time.Location
	Missed  Missed
	Overlap Overlap
	// FromFinish means that only the first date comes from Next, and the rest from AfterFinish.
	FromFinish bool

	// With neither every nor cron, start is the only date.
	every interval
	cron  *crontab
	start moment
}

// Next is the first date later than after, if there is one. stored is when the
// schedule was first stored: an interval with no start counts from there. Dates
// before stored are not left out.
func (s *Schedule) Next(stored, after time.Time) (due time.Time, ok bool) {
	switch {
	case s.cron != nil:
		if after.Before(s.start.instant) {
			after = s.start.instant.Add(-time.Nanosecond)
		}
		due = s.cron.next(after, s.Zone)
		return due, !due.IsZero()
	case s.every == interval{}:
		if s.start.instant.After(after) {
			return s.start.instant, true
		}
		return time.Time{}, false
	case s.start.instant.IsZero():
		return s.every.next(1, momentAt(stored, s.Zone), after, s.Zone), true
	}
	return s.every.next(0, s.start, after, s.Zone), true
}

// Latest is the last date later than after and no later than now, if there is
// one. It finds the end of any number of missed dates without visiting them.
func (s *Schedule) Latest(stored, after, now time.Time) (due time.Time, ok bool) {
	due, ok = s.Next(stored, after)
	if !ok || due.After(now) {
		return time.Time{}, false
	}
	// The answer lies from due to bound, and each turn halves that.
	for bound := now; due.Before(bound); {
		middle := due.Add(bound.Sub(due) / 2)
		if later, ok := s.Next(stored, middle); ok && !later.After(bound) {
			due = later
		} else {
			bound = middle
		}
	}
	return due, true
}

// AfterFinish is one interval after a run's end, for a schedule with FromFinish.
func (s *Schedule) AfterFinish(finish time.Time) time.Time {
	return s.every.times(1, momentAt(finish, s.Zone), s.Zone)
}

// IntervalBefore is how far back a first run at that time looks. A cron line's
// interval is the gap between its last two dates, and a single run's is a week.
func (s *Schedule) IntervalBefore(run time.Time) time.Time {
	switch {
	case s.cron != nil:
		unbounded := Schedule{Zone: s.Zone, cron: s.cron}
		horizon := run.AddDate(-2*cronHorizonYears, 0, 0)
		last, _ := unbounded.Latest(horizon, horizon, run)
		previous, _ := unbounded.Latest(horizon, horizon, last.Add(-time.Nanosecond))
		return run.Add(previous.Sub(last)).In(s.Zone)
	case s.every == interval{}:
		return run.Add(-units.Week).In(s.Zone)
	}
	return s.every.times(-1, momentAt(run, s.Zone), s.Zone)
}
