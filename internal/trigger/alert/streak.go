package alert

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/retry"
)

const (
	defaultAlertAfter = 3
	// A hook whose alert opens flaps times within calm is flapping. That alert
	// stays open until the hook has gone as long without a failure.
	flaps = 3
	calm  = 5 * time.Minute
)

// streak follows one hook through neighbouring endings, which share one write.
type streak struct {
	store.Streak
	tx    *engine.Tx
	about Subject
	// hook is qualified.
	hook string
}

func followEndings(tx *engine.Tx, round *engine.Round) {
	exhausted := retriable(round.Attempts)
	for rest := round.Endings; len(rest) > 0; {
		lane := rest[0].Lane
		s := streak{tx: tx, about: Subject{lane.Project, Hook, lane.Hook}, hook: lane.HookName()}
		s.Streak = tx.Streak(s.hook)
		for ; len(rest) > 0 && rest[0].Lane == lane; rest = rest[1:] {
			switch end := rest[0]; {
			case end.State == job.Failed:
				s.fail(end, exhausted[end.ID])
			case end.State == job.Succeeded && s.Streak != store.Streak{}:
				s.succeed(end)
			}
		}
		tx.PutStreak(s.hook, s.Streak)
	}
}

// retriable is the jobs whose attempt deserved another. One of them that has failed had none left.
func retriable(attempts []engine.Attempt) map[job.ID]bool {
	jobs := map[job.ID]bool{}
	for i := range attempts {
		if verdict := retry.Verdict(attempts[i].Outcome); verdict == retry.VerdictTransient || verdict == retry.VerdictThrottled {
			jobs[attempts[i].Job] = true
		}
	}
	return jobs
}

// origin is the trigger that a job goes back to, through its spawns and follow-ups.
func (s *streak) origin(end engine.Ending) job.Trigger {
	if end.Lane.Depth == 0 || end.Lane.Batch == 0 {
		return end.Lane.Trigger
	}
	return s.tx.BatchRow(end.Lane.Batch).Trigger
}

func (s *streak) fail(end engine.Ending, exhausted bool) {
	hook, declared := s.tx.Hooks()[s.hook]
	origin := s.origin(end)
	if !declared || origin == job.TriggerRun {
		return
	}
	s.Failures++
	threshold := defaultAlertAfter
	if origin == job.TriggerSchedule {
		threshold = 1
	}
	if !s.CalmAt.IsZero() {
		s.CalmAt = s.tx.Now.Add(calm)
	}
	if s.Alerting || !exhausted && s.Failures < cmp.Or(hook.AlertAfter, threshold) {
		return
	}
	s.Alerting = true
	message, phrase := s.describe(end, origin, exhausted)
	cause := end.Remembered().Error
	open(s.tx, s.about, store.Alert{
		Message: message + ": " + cause, Phrase: phrase.With("detail", cause), Job: end.ID, Silent: origin == job.TriggerAlert,
	})
	if s.tx.AlertsSince(s.about.Project, string(Hook), s.about.Name, s.tx.Now.Add(-calm)) >= flaps {
		s.CalmAt = s.tx.Now.Add(calm)
	}
}

func (s *streak) describe(end engine.Ending, origin job.Trigger, exhausted bool) (string, job.Phrase) {
	switch {
	case exhausted && end.Attempts > 1:
		return fmt.Sprintf("a job used up its %d attempts", end.Attempts), job.Phrase{Code: "alert.exhausted"}.With("n", end.Attempts)
	case s.Failures > 1:
		return fmt.Sprintf("%d jobs failed in a row", s.Failures), job.Phrase{Code: "alert.streak"}.With("n", s.Failures)
	case origin == job.TriggerSchedule:
		return "a scheduled run failed", job.Phrase{Code: "alert.run_failed"}
	default:
		return "a job failed", job.Phrase{Code: "alert.job_failed"}
	}
}

func (s *streak) succeed(end engine.Ending) {
	if end.Lane.Trigger == job.TriggerSchedule {
		// One good chunk does not make a good run.
		if lane := s.tx.Lane(end.Record.Lane); lane.Succeeded < lane.Total {
			return
		}
	}
	if s.Failures = 0; s.Alerting && !s.CalmAt.After(s.tx.Now) {
		Clear(s.tx, s.about)
		s.Streak = store.Streak{}
	}
}
