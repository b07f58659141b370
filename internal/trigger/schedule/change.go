package schedule

import (
	"context"
	"errors"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// SetSchedule implements service.Schedules.
func (sc *Scheduler) SetSchedule(ctx context.Context, request service.ScheduleChange) (service.Schedule, error) {
	if request.Spec == (service.ScheduleSpec{}) {
		return service.Schedule{}, problem.InField("spec", errors.New("name what to change: every, at or cron, say"))
	}
	return sc.change(ctx, request, "schedule.set", func(s *schedule, by *store.Change) (err error) {
		before := inForce(&s.Schedule)
		if s.Override, err = sc.propose(&s.Schedule, request.Spec, s.now); err != nil {
			return err
		}
		s.Overridden = by
		return s.replan(before)
	})
}

// ResetSchedule implements service.Schedules.
func (sc *Scheduler) ResetSchedule(ctx context.Context, request service.ScheduleChange) (service.Schedule, error) {
	return sc.changeStored(ctx, request, "schedule.reset", func(s *schedule, _ *store.Change) error {
		before := inForce(&s.Schedule)
		s.Override, s.Overridden = nil, nil
		return s.replan(before)
	})
}

// PauseSchedule implements service.Schedules. A run in hand goes on.
func (sc *Scheduler) PauseSchedule(ctx context.Context, request service.ScheduleChange) (service.Schedule, error) {
	return sc.changeStored(ctx, request, "schedule.pause", func(s *schedule, by *store.Change) error {
		s.Paused = by
		s.skipOwed(skipPaused)
		return nil
	})
}

// ResumeSchedule implements service.Schedules.
func (sc *Scheduler) ResumeSchedule(ctx context.Context, request service.ScheduleChange) (service.Schedule, error) {
	return sc.changeStored(ctx, request, "schedule.resume", func(s *schedule, _ *store.Change) error {
		d, err := compile(inForce(&s.Schedule))
		if err == nil && s.Paused != nil && !s.Next.IsZero() && !s.Next.After(s.now) {
			s.skip(s.Next, d.latest(s.Next, s.now), skipPaused)
			s.Next = s.first(d)
		}
		s.Paused = nil
		return err
	})
}

type edit func(s *schedule, by *store.Change) error

// changeStored is change for a hook that must have a schedule.
func (sc *Scheduler) changeStored(ctx context.Context, request service.ScheduleChange, action string, apply edit) (service.Schedule, error) {
	if request.Spec != (service.ScheduleSpec{}) {
		return service.Schedule{}, problem.InField("spec", errors.New("only set takes a spec"))
	}
	return sc.change(ctx, request, action, func(s *schedule, by *store.Change) error {
		if inForce(&s.Schedule) == nil {
			return errUnscheduled(s.Hook)
		}
		return apply(s, by)
	})
}

func (sc *Scheduler) change(ctx context.Context, request service.ScheduleChange, action string, apply edit) (view service.Schedule, err error) {
	project, err := sc.catalog.Resolve(request.Project)
	if err != nil {
		return view, err
	}
	err = sc.engine.Do(ctx, func(tx *engine.Tx) error {
		if err := checkHook(tx.View, project, request.Hook); err != nil {
			return err
		}
		s := sc.load(tx, project, request.Hook)
		before := specOf(&s.Schedule)
		if err := apply(s, new(local.ChangeBy(ctx, tx, request.Reason))); err != nil {
			return err
		}
		s.save()
		view = describe(tx.View, &s.Schedule)
		return local.Record(ctx, tx, service.AuditEntry{
			Project: project, Action: action, Subject: s.Hook, Detail: difference(before, specOf(&s.Schedule)),
			Reason: request.Reason,
		})
	})
	return view, err
}

func specOf(s *store.Schedule) calendar.Spec {
	if timing := inForce(s); timing != nil {
		return timing.Spec
	}
	return calendar.Spec{}
}

func checkHook(v *store.View, project, hook string) error {
	if v.HasHook(store.Qualify(project, hook)) {
		return nil
	}
	return engine.UnknownHook(v.Hooks(), project, hook)
}

func errUnscheduled(hook string) error {
	return problem.New(problem.NotFound, "hook %q has no schedule: give it one with `ecluse schedule set`", hook)
}
