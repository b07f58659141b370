package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/trigger/alert"
)

const (
	// maxOwed bounds the dates that wait for their run.
	maxOwed = 100
	// alertOverruns dates that find a run in hand, with no run ending in time between them, open an alert.
	alertOverruns = 3
)

// Why a date is skipped.
const (
	skipMissed    = "no server was running, or the clock jumped"
	skipOverlap   = "the previous run had not ended"
	skipReplaced  = "a later date came before it could start"
	skipUnread    = "an earlier date was still waiting for its commits"
	skipBacklog   = "too many dates were waiting for their run"
	skipNoCommits = "there were no new commits"
	skipPaused    = "the schedule was paused"
	skipChanged   = "the schedule was changed"
)

func skipPhrase(reason string) job.Phrase {
	return job.Phrase{Code: map[string]string{
		skipMissed: "skip.missed", skipOverlap: "skip.overlap", skipReplaced: "skip.replaced", skipUnread: "skip.unread",
		skipBacklog: "skip.backlog", skipNoCommits: "skip.no_commits", skipPaused: "skip.paused", skipChanged: "skip.changed",
	}[reason]}
}

// advance deals with the dates that have come, and starts a run if one can
// start. The dates before watchedSince came while no server was looking.
func (s *schedule) advance(watchedSince time.Time) {
	d, err := compile(inForce(&s.Schedule))
	if err != nil {
		// Another version, or another time zone database, took this spec.
		s.Next, s.Owed = time.Time{}, nil
		alert.Open(s.tx, s.subject(), "the schedule has stopped, because this server cannot read it: "+err.Error(),
			job.Phrase{Code: "alert.unreadable"}.With("detail", err))
		return
	}
	if !s.Next.IsZero() && !s.Next.After(s.now) {
		s.admit(d, watchedSince)
	}
	if len(s.Owed) > 0 && s.Commits == nil && !s.busy() {
		s.start()
	}
}

// admit makes each date up to now owed or skipped, and moves Next past them.
func (s *schedule) admit(d dates, watchedSince time.Time) {
	first, last := s.Next, s.Next
	if s.Next = (time.Time{}); !d.FromFinish {
		last, s.Next = d.latest(first, s.now), d.after(s.now)
	}
	if s.Last = last; s.From.IsZero() {
		s.From = d.IntervalBefore(first)
	}
	missed := last.Before(watchedSince)
	if missed && d.Missed == calendar.MissedSkip {
		s.skip(first, last, skipMissed)
		return
	}
	kept := []time.Time{last}
	previous := func() time.Time { return d.latest(first, kept[0].Add(-time.Nanosecond)) }
	for d.Missed == calendar.MissedAll && kept[0].After(first) && len(s.Owed)+len(kept) < maxOwed {
		kept = slices.Insert(kept, 0, previous())
	}
	if kept[0].After(first) {
		s.skip(first, previous(), skipMissed)
	}
	if !missed && s.busy() {
		s.overrun()
	}
	// While missed dates are being made up for, the new ones join their line.
	catchingUp := d.Missed == calendar.MissedAll && (missed || len(kept) > 1 || len(s.Owed) > 0 && s.Overruns < alertOverruns)
	if catchingUp || d.Overlap == calendar.OverlapQueue {
		s.queue(kept)
	} else {
		s.owe(last, d.Overlap)
	}
}

func (s *schedule) queue(due []time.Time) {
	if len(s.Owed) >= maxOwed {
		s.skip(due[0], due[len(due)-1], skipBacklog)
		return
	}
	s.Owed = append(s.Owed, due...)
}

// owe takes a date that will not wait in line.
func (s *schedule) owe(due time.Time, overlap calendar.Overlap) {
	switch busy := s.busy(); {
	case busy && overlap == calendar.OverlapCancel:
		s.skipOwed(skipReplaced)
		s.Owed = []time.Time{due}
		s.tx.Cancel(job.Filter{Batch: s.Run.Batch})
	case busy:
		s.skip(due, due, skipOverlap)
	case len(s.Owed) > 0 && s.Commits != nil:
		s.skip(due, due, skipUnread)
		s.Trouble.RetryAt = time.Time{}
	default:
		s.Owed = append(s.Owed, due)
	}
}

// overrun notes that a date found a run in hand.
func (s *schedule) overrun() {
	if !s.Run.Overran {
		s.Run.Overran = true
		s.tx.PutScheduleRun(&s.Schedule, s.Run)
	}
	if s.Overruns++; s.Overruns == alertOverruns {
		alert.Open(s.tx, s.subject(), fmt.Sprintf(
			"runs outlast the interval: %d dates came before the previous run had ended; lengthen the interval, or see why %s is slow",
			s.Overruns, s.Run.Batch), job.Phrase{Code: "alert.overrun"}.With("n", s.Overruns))
	}
}
