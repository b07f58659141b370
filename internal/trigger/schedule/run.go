package schedule

import (
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// start queues the run of the oldest owed date, for a schedule with no commits to read.
func (s *schedule) start() {
	window := windowOf(&s.Schedule)
	receipt, err := s.tx.Submit(engine.Submission{
		Project: s.Project, Trigger: job.TriggerSchedule, Title: s.Hook,
		Jobs: engine.Specs(job.Spec{Hook: s.Hook, Title: titleOf(window.To), Origin: job.Origin{Window: &window}}),
	})
	if err != nil {
		s.skipOwed(err.Error())
		return
	}
	s.started(receipt.Batch.ID, window, "")
}

// windowOf is the span that the oldest owed date covers. A run that takes all
// the commits there are stands for the dates that have come since, too.
func windowOf(s *store.Schedule) job.Window {
	to := s.Owed[0]
	if s.Commits != nil {
		to = s.Last
	}
	if s.From.After(to) {
		return job.Window{From: to, To: to}
	}
	return job.Window{From: s.From, To: to}
}

func titleOf(due time.Time) string { return due.Format("2006-01-02 15:04:05 -07:00") }

func (s *schedule) started(batch job.BatchID, window job.Window, tip string) {
	s.Run = &store.ScheduleRun{Due: s.Owed[0], Until: window.To, Batch: batch, Tip: tip, Started: s.now}
	s.Owed = s.Owed[1:]
	s.tx.PutScheduleRun(&s.Schedule, s.Run)
}

// Observer records the ends of scheduled runs. Every engine of a store needs
// it, since any of them may cancel or retry one.
type Observer struct {
	// Now is the wall clock.
	Now func() time.Time
}

// Observe implements engine.Observer.
func (o Observer) Observe(tx *engine.Tx, round *engine.Round) {
	for i := range round.Batches {
		if batch := &round.Batches[i]; batch.Trigger == job.TriggerSchedule && len(batch.Hooks) > 0 {
			s := schedule{tx.Schedule(batch.Project, batch.Hooks[0]), tx, o.Now()}
			s.ended(batch)
		}
	}
}

func (s *schedule) ended(batch *job.Batch) {
	run := s.Run
	if run == nil || run.Batch != batch.ID {
		if run = new(s.tx.ScheduleRunOf(&s.Schedule, batch.ID)); run.Number == 0 {
			return
		}
	}
	// A retry changes how a run ended, and not how long it took.
	if run.State == "" {
		run.Took = batch.EndedAt.Sub(batch.CreatedAt).Round(time.Microsecond)
	}
	run.State = batch.State
	s.tx.PutScheduleRun(&s.Schedule, run)
	if run != s.Run {
		return
	}
	if run.State == job.Succeeded {
		s.cover(run.Until, run.Tip)
	}
	if s.Overruns > 0 && !run.Overran {
		s.Overruns = 0
		s.clearAlert()
	}
	s.save()
}

func (s *schedule) cover(until time.Time, tip string) {
	if s.From = until; tip != "" {
		s.Covered = tip
	}
}
