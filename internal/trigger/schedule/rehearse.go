package schedule

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// Rehearse queues, as a test run, what a hook's schedule would if its date came
// now. It changes nothing of the schedule. For a hook with none it does nothing.
func (sc *Scheduler) Rehearse(ctx context.Context, project string, spec job.Spec) (_ job.Batch, scheduled bool, _ error) {
	s, err := sc.engine.Store().Get(ctx, func(v *store.View) store.Schedule { return v.Schedule(project, spec.Hook) })
	if err != nil || inForce(&s) == nil {
		return job.Batch{}, false, err
	}
	d, err := compile(inForce(&s))
	if err != nil {
		return job.Batch{}, false, err
	}
	s.Last = sc.now().Truncate(time.Second).In(d.Zone)
	if s.Owed = []time.Time{s.Last}; s.From.IsZero() {
		s.From = d.IntervalBefore(s.Last)
	}
	spec.Origin.Window = new(windowOf(&s))
	submission := engine.Submission{Project: project, Title: spec.Hook, Jobs: engine.Specs(spec)}
	if s.Commits != nil {
		if submission, _, err = sc.submission(ctx, &s, spec); err != nil {
			return job.Batch{}, false, err
		}
	}
	submission.Trigger = job.TriggerRun
	receipt, err := sc.engine.SubmitBatch(ctx, submission)
	return receipt.Batch, true, err
}
