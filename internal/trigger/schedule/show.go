package schedule

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

var _ service.Schedules = (*Scheduler)(nil)

// Schedules implements service.Schedules.
func (sc *Scheduler) Schedules(ctx context.Context, project string) ([]service.Schedule, error) {
	return sc.engine.Store().Get(ctx, func(v *store.View) []service.Schedule {
		views := []service.Schedule{}
		for _, s := range v.Schedules(project) {
			views = append(views, describe(v, &s))
		}
		return views
	})
}

func describe(v *store.View, s *store.Schedule) service.Schedule {
	view := service.Schedule{
		Project: s.Project, Hook: s.Hook, State: "waiting", Spec: service.ScheduleSpec(specOf(s)), NextAt: s.Next,
		Override: (*service.Change)(s.Overridden), Paused: (*service.Change)(s.Paused), Owed: len(s.Owed), Error: s.Trouble.Error,
	}
	if s.File != nil {
		view.File = new(service.ScheduleSpec(s.File.Spec))
	}
	if c := s.Commits; c != nil {
		view.Commits = &service.ScheduleCommits{Repo: c.Repo, Branch: c.Branch, Chunk: c.Chunk, Covered: s.Covered}
	}
	if s.Run != nil {
		view.Last = new(describeRun(v, s.Run))
	}
	switch {
	case inForce(s) == nil:
		return service.Schedule{Project: s.Project, Hook: s.Hook, State: "none"}
	case s.Paused != nil:
		view.State, view.NextAt = "paused", time.Time{}
	case view.Owed > 0 || view.Last != nil && view.Last.Outcome == string(job.Running):
		view.State = "running"
	case s.Next.IsZero():
		view.State = "finished"
	}
	return view
}

func describeRun(v *store.View, run *store.ScheduleRun) service.ScheduleRun {
	view := service.ScheduleRun{
		DueAt: run.Due, Outcome: string(run.State), Reason: run.Skipped, ReasonPhrase: skipPhrase(run.Skipped), Batch: run.Batch,
		StartedAt: run.Started, Seconds: run.Took.Seconds(), Overran: run.Overran,
	}
	switch {
	case run.Skipped != "":
		if view.Outcome = "skipped"; run.Until.After(run.Due) {
			view.Until = run.Until
		}
	case inHand(v, run):
		view.Outcome = string(job.Running)
	}
	return view
}

// ScheduleRuns implements service.Schedules.
func (sc *Scheduler) ScheduleRuns(ctx context.Context, project, hook string) ([]service.ScheduleRun, error) {
	views := []service.ScheduleRun{}
	err := sc.inspect(ctx, project, hook, func(v *store.View, s *store.Schedule) error {
		if inForce(s) == nil {
			return errUnscheduled(hook)
		}
		for _, run := range v.ScheduleRuns(s.Project, hook) {
			views = append(views, describeRun(v, &run))
		}
		return nil
	})
	return views, err
}

func (sc *Scheduler) inspect(ctx context.Context, project, hook string, read func(*store.View, *store.Schedule) error) error {
	project, err := sc.catalog.Resolve(project)
	if err != nil {
		return err
	}
	return sc.engine.Store().Read(ctx, func(v *store.View) error {
		if err := checkHook(v, project, hook); err != nil {
			return err
		}
		return read(v, new(v.Schedule(project, hook)))
	})
}

// NextDates implements service.Schedules. Where dates count from the finish, it
// supposes that runs take no time.
func (sc *Scheduler) NextDates(ctx context.Context, request service.DatesRequest) (due []time.Time, err error) {
	if request.Count < 0 || request.Count > service.MaxDates {
		return nil, problem.InField("count", fmt.Errorf("ask for 1 to %d dates", service.MaxDates))
	}
	err = sc.inspect(ctx, request.Project, request.Hook, func(_ *store.View, s *store.Schedule) error {
		from := sc.now()
		d, err := sc.preview(s, request.Spec, from)
		if err != nil {
			return err
		}
		if request.From != "" {
			if from, err = calendar.ParseTime(request.From, d.Zone); err != nil {
				return problem.InField("from", err)
			}
		}
		for len(due) < cmp.Or(request.Count, service.DefaultDates) {
			if from = d.after(from); from.IsZero() || from.After(store.Never()) {
				break
			}
			due = append(due, from.In(d.Zone))
		}
		return nil
	})
	return due, err
}

// preview is a schedule's dates, as they would be after a change that may be empty.
func (sc *Scheduler) preview(s *store.Schedule, change service.ScheduleSpec, now time.Time) (d dates, err error) {
	current := inForce(s)
	shown := current
	if change != (service.ScheduleSpec{}) {
		if shown, err = sc.propose(s, change, now); err != nil {
			return d, err
		}
	}
	if shown == nil {
		return d, errUnscheduled(s.Hook)
	}
	if d, err = compile(shown); err != nil || !d.FromFinish || s.Last.IsZero() || datesOf(shown.Spec) != datesOf(current.Spec) {
		return d, err
	}
	// Its dates no longer come from its start.
	moved := *shown
	moved.Start = cmp.Or(s.Next, d.AfterFinish(now)).Format(time.RFC3339Nano)
	return compile(&moved)
}
