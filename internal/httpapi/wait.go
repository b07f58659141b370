package httpapi

import (
	"context"
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

// WaitQuery holds an answer back until its job has ended.
type WaitQuery struct {
	Wait string `query:"wait" example:"30s" doc:"Answer once the job has ended, or after this long (10m at most)"`
}

// awaiting finds or makes a job, and returns it as it stands once it has ended,
// the wait is over or the server stops. Refusals come before first is called:
// a caller whose job was stored always learns its id.
func (a *API) awaiting(ctx context.Context, query WaitQuery, first func() (job.Job, error)) (job.Job, error) {
	if query.Wait == "" {
		return first()
	}
	patience, err := time.ParseDuration(query.Wait)
	if err != nil || patience < 0 || patience > maxWait {
		return job.Job{}, problem.InField("wait",
			fmt.Errorf("wait is %q: give a time with its unit, such as 30s, of %.0fm at most", query.Wait, maxWait.Minutes()))
	}
	if !a.waiters.take(1) {
		return job.Job{}, tooBusy(a.waiters.max, "waiting requests")
	}
	defer a.waiters.give(1)
	known, err := first()
	if err != nil || known.State.Ended() {
		return known, err
	}
	known.Input, known.Checkpoint = nil, nil // Thousands may be waiting.

	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(a.stopping, cancel)()
	if ended, err := a.service.Wait(waiting, known.ID); err == nil {
		return ended, nil
	}
	if latest, err := a.service.Job(ctx, known.ID); err == nil {
		return latest, nil
	}
	return known, nil
}
