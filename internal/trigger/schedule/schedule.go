// Package schedule runs hooks on a calendar.
//
// All that a schedule knows is in its row. A date that comes is either skipped,
// with a reason, or becomes owed. An owed date becomes a run when none is in
// hand: at once, or when its commits have been read. Each step is stored with
// the jobs that it makes, so no restart or second node repeats one.
package schedule

import (
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/alert"
)

// schedule is a row being changed within a transaction.
type schedule struct {
	store.Schedule
	tx  *engine.Tx
	now time.Time
}

// inForce is the override, else the file's timing, else nil.
func inForce(s *store.Schedule) *store.Timing {
	if s.Override != nil {
		return s.Override
	}
	return s.File
}

// dates is a timing that has been compiled.
type dates struct {
	*calendar.Schedule
	stored time.Time
}

func compile(timing *store.Timing) (dates, error) {
	compiled, err := calendar.Compile(timing.Spec)
	return dates{compiled, timing.Stored}, err
}

// after is the first date later than t, or zero.
func (d dates) after(t time.Time) time.Time {
	due, _ := d.Next(d.stored, t)
	return due
}

// latest is the last date from first, which is one, up to t.
func (d dates) latest(first, t time.Time) time.Time {
	if due, found := d.Latest(d.stored, first, t); found {
		return due
	}
	return first
}

// busy reports whether the latest run is in hand. A retry can make it so again.
func (s *schedule) busy() bool { return inHand(s.tx.View, s.Run) }

func inHand(v *store.View, run *store.ScheduleRun) bool {
	switch {
	case run == nil || run.State == job.Succeeded:
		return false
	case run.State == "":
		return true
	}
	batch := v.BatchRow(run.Batch)
	return batch.ID != 0 && batch.State == ""
}

// save stores the schedule, with when a server must next act on it.
func (s *schedule) save() {
	if inForce(&s.Schedule) == nil {
		s.tx.DeleteSchedule(&s.Schedule)
		alert.Withdraw(s.tx, s.subject())
		return
	}
	idle := !s.busy()
	if s.Next.IsZero() && idle && len(s.Owed) == 0 {
		if d, err := compile(inForce(&s.Schedule)); err == nil && d.FromFinish {
			s.Next = d.AfterFinish(s.now)
		}
	}
	var wake, readAt time.Time
	switch wake = s.Next; {
	case s.Paused != nil:
		wake = time.Time{}
	case !idle || len(s.Owed) == 0:
	case s.Commits == nil:
		wake = s.now
	case s.Trouble.RetryAt.After(s.now):
		readAt = s.Trouble.RetryAt
	default:
		readAt = s.now
	}
	s.tx.PutSchedule(&s.Schedule, wake, readAt)
}

// skip records why the dates from first to last do not run. Neighbours that
// share a reason share an entry, so they cannot crowd the runs out of the history.
func (s *schedule) skip(first, last time.Time, reason string) {
	entry := s.tx.LastScheduleRun(&s.Schedule)
	if entry.Skipped != reason {
		entry = store.ScheduleRun{Due: first, Skipped: reason}
	}
	entry.Until = last
	s.tx.PutScheduleRun(&s.Schedule, &entry)
}

// skipOwed skips the dates that are owed.
func (s *schedule) skipOwed(reason string) {
	if len(s.Owed) > 0 {
		s.skip(s.Owed[0], s.Owed[len(s.Owed)-1], reason)
	}
	s.Owed = nil
}

func (s *schedule) subject() alert.Subject {
	return alert.Subject{Project: s.Project, Kind: alert.Schedule, Name: s.Hook}
}

// clearAlert clears the schedule's alert once neither of its causes is left.
func (s *schedule) clearAlert() {
	if s.Overruns < alertOverruns && s.Trouble.Failures < alertFailures {
		alert.Clear(s.tx, s.subject())
	}
}
