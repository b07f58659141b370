package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// work is the batches and jobs that a command follows, as last seen.
type work struct {
	batches map[job.BatchID]job.Batch
	// jobs are followed one by one, with their follow-ups.
	jobs map[job.ID]job.Job
	// running holds every job that is seen to run.
	running map[job.ID]job.Job
	// since, when set, excuses the jobs that had already ended badly by then.
	since time.Time
}

func newWork(batches []job.BatchID, jobs []job.ID) *work {
	w := &work{batches: map[job.BatchID]job.Batch{}, jobs: map[job.ID]job.Job{}, running: map[job.ID]job.Job{}}
	for _, id := range batches {
		w.batches[id] = job.Batch{ID: id, State: job.Queued}
	}
	for _, id := range jobs {
		w.jobs[id] = job.Job{ID: id, State: job.Queued}
	}
	return w
}

func workOf(batch job.Batch) *work {
	w := newWork(nil, nil)
	w.batches[batch.ID] = batch
	return w
}

// parseIDs sorts arguments into the ids of batches and of jobs.
func parseIDs(args ...string) (batches []job.BatchID, jobs []job.ID, err error) {
	for _, arg := range args {
		if id, err := job.ParseBatchID(arg); err == nil {
			batches = append(batches, id)
		} else if id, err := job.ParseID(arg); err == nil {
			jobs = append(jobs, id)
		} else {
			return nil, nil, problem.New(problem.Invalid, "%q is not the id of a job or a batch: \"ecluse jobs\" lists them", arg)
		}
	}
	return batches, jobs, nil
}

func oldestFirst[K job.ID | job.BatchID, V any](byID map[K]V) []V {
	values := make([]V, 0, len(byID))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		values = append(values, byID[id])
	}
	return values
}

// open asks for what has not ended, or for as much of it as one watch may name.
func (w *work) open() service.WatchRequest {
	request := service.WatchRequest{Only: true}
	for _, batch := range oldestFirst(w.batches) {
		if !batch.State.Ended() && len(request.Batches) < service.MaxFollowed {
			request.Batches = append(request.Batches, batch.ID)
		}
	}
	for _, j := range oldestFirst(w.jobs) {
		if !j.State.Ended() && len(request.Batches)+len(request.Jobs) < service.MaxFollowed {
			request.Jobs = append(request.Jobs, j.ID)
		}
	}
	return request
}

func (w *work) ended() bool {
	open := w.open()
	return len(open.Batches)+len(open.Jobs) == 0
}

func (w *work) settled(request service.WatchRequest) bool {
	return !slices.ContainsFunc(request.Batches, func(id job.BatchID) bool { return !w.batches[id].State.Ended() }) &&
		!slices.ContainsFunc(request.Jobs, func(id job.ID) bool { return !w.jobs[id].State.Ended() })
}

func (w *work) apply(update *service.Update) error {
	if len(update.Unknown) > 0 {
		return problem.New(problem.NotFound, "there is no job or batch %s here", strings.Join(update.Unknown, ", "))
	}
	if update.Type == "snapshot" || update.Truncated {
		clear(w.running)
	}
	for _, batch := range update.Batches {
		if _, followed := w.batches[batch.ID]; followed {
			w.batches[batch.ID] = batch
		}
	}
	for _, j := range update.Jobs {
		w.see(j)
	}
	return nil
}

func (w *work) see(j job.Job) {
	delete(w.running, j.ID)
	if j.State == job.Running || j.State == job.Cancelling {
		w.running[j.ID] = j
	}
	if _, followed := w.jobs[j.ID]; !followed {
		return
	}
	w.jobs[j.ID] = j
	if next := j.FollowUp; next != nil && w.jobs[next.ID].ID == 0 {
		w.jobs[next.ID] = job.Job{ID: next.ID, Hook: next.Hook, State: job.Queued}
	}
}

// refresh reads everything again, with the inputs and results that updates omit.
func (w *work) refresh(ctx context.Context, s service.Service) error {
	for id := range w.batches {
		batch, err := s.Batch(ctx, id)
		if err != nil {
			return err
		}
		w.batches[id] = batch
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(w.jobs)), idsPerRequest) {
		jobs, err := jobsMatching(ctx, s, job.Filter{IDs: ids}).first(0)
		if err != nil {
			return err
		}
		for _, j := range jobs {
			w.see(j)
		}
	}
	return nil
}

// idsPerRequest keeps a list of ids within the length that proxies allow a URL.
const idsPerRequest = 200

// tally counts every job followed, follow-ups included.
func (w *work) tally() job.Tally {
	tally := tallyJobs(w.jobs)
	for _, batch := range w.batches {
		tally = tally.Plus(batch.Tally).Plus(batch.FollowUps)
	}
	return tally
}

func tallyJobs(jobs map[job.ID]job.Job) job.Tally {
	tally := job.Tally{Total: int64(len(jobs)), Queued: int64(len(jobs))}
	for _, j := range jobs {
		tally.Move(job.Queued, j.State)
	}
	return tally
}

// succeeded reports whether all has ended, and nothing badly.
func (w *work) succeeded(ctx context.Context, s service.Service) (bool, error) {
	if tallyJobs(w.jobs).State() != job.Succeeded || !w.ended() {
		return false, nil
	}
	for id, batch := range w.batches {
		if batch.State == job.Succeeded {
			continue
		}
		if w.since.IsZero() {
			return false, nil
		}
		unsuccessful := job.Filter{Batch: id, States: []job.State{job.Failed, job.Cancelled}}
		for j, err := range jobsMatching(ctx, s, unsuccessful).items(0) {
			if err != nil || !j.EndedAt.Before(w.since) {
				return false, err
			}
		}
	}
	return true, nil
}

func jobsMatching(ctx context.Context, s service.Service, filter job.Filter) pager[job.Job] {
	return func(page service.Page) (service.List[job.Job], error) { return s.Jobs(ctx, filter, page) }
}
