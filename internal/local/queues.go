package local

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

// Queues implements service.Queues. A retired queue is listed while it has jobs.
func (s *Service) Queues(ctx context.Context, project string) ([]service.Queue, error) {
	return s.store.Get(ctx, func(v *store.View) []service.Queue {
		queues, backlogs := []service.Queue{}, v.Backlogs()
		for _, q := range v.Queues() {
			view := queueView(&q, backlogs[q.Name], s.store.Now())
			if (project == "" || project == view.Project) && (!q.Retired || backlogs[q.Name].Open() > 0) {
				queues = append(queues, view)
			}
		}
		return queues
	})
}

func queueView(q *store.Queue, backlog job.Tally, now time.Time) service.Queue {
	status, standing := q.Gate.Status(q.Limits, now), standingOf(q, now)
	view := service.Queue{
		Queued: backlog.Queued, Running: backlog.Running, State: standing.state, Paused: (*service.Change)(q.Paused),
		LimitPerSecond: q.Limits.PerSecond(), LearnedPerSecond: status.Pace, LearnedConcurrency: status.Cap,
		Learned: status.Learned, Gateway: q.Gateway,
	}
	view.Project, view.Name = store.Unqualify(q.Name)
	if view.State != "" || backlog.Queued > 0 {
		view.Waiting, view.WaitingPhrase, view.OpensAt = standing.why.text, standing.why.phrase, standing.opensAt
	}
	switch {
	case view.State != "":
	case backlog.Running > 0 || len(q.Loads) > 0:
		view.State = "running"
	case backlog.Queued > 0:
		view.State = "waiting"
	default:
		view.State = "idle"
	}
	for _, name := range gate.Settings() {
		setting := service.QueueSetting{Name: name, Value: units.LimitText(q.Limits, name), File: units.LimitText(q.Declared, name)}
		if change, overridden := q.Overrides[name]; overridden {
			setting.Override = new(service.Change(change))
		}
		view.Settings = append(view.Settings, setting)
	}
	return view
}

// SetQueue implements service.Queues.
func (s *Service) SetQueue(ctx context.Context, request service.QueueChange) (service.Queue, error) {
	if len(request.Settings) == 0 {
		return service.Queue{}, problem.InField("settings", problem.New(problem.Invalid, "name a limit to change"))
	}
	var values gate.Limits
	for _, name := range slices.Sorted(maps.Keys(request.Settings)) {
		if !slices.Contains(gate.Settings(), name) {
			return service.Queue{}, problem.InField("settings", problem.New(problem.Invalid, "a queue has no setting %q", name))
		}
		if err := units.SetLimit(&values, name, request.Settings[name]); err != nil {
			return service.Queue{}, problem.InField("settings."+string(name), fmt.Errorf("%s: %w", name, err))
		}
	}
	return s.changeQueue(ctx, request, "queue.set", func(q *store.Queue, change store.Change) {
		if q.Overrides == nil {
			q.Overrides = map[gate.Setting]store.Change{}
		}
		for name := range request.Settings {
			q.Limits, q.Overrides[name] = q.Limits.With(name, values), change
		}
	})
}

// PauseQueue implements service.Queues.
func (s *Service) PauseQueue(ctx context.Context, request service.QueueChange) (service.Queue, error) {
	return s.changeQueue(ctx, request, "queue.pause", func(q *store.Queue, change store.Change) { q.Paused = &change })
}

// ResumeQueue implements service.Queues.
func (s *Service) ResumeQueue(ctx context.Context, request service.QueueChange) (service.Queue, error) {
	return s.changeQueue(ctx, request, "queue.resume", func(q *store.Queue, _ store.Change) {
		q.Paused = nil
		q.Gate.Resume()
	})
}

// ResetQueue implements service.Queues.
func (s *Service) ResetQueue(ctx context.Context, request service.QueueChange) (service.Queue, error) {
	return s.changeQueue(ctx, request, "queue.reset", func(q *store.Queue, _ store.Change) {
		q.Overrides = nil
		q.Gate.Forget()
	})
}

func (s *Service) changeQueue(
	ctx context.Context, request service.QueueChange, action string, change func(*store.Queue, store.Change),
) (view service.Queue, err error) {
	project, err := s.catalog.Resolve(request.Project)
	if err != nil {
		return view, err
	}
	err = s.engine.Do(ctx, func(tx *engine.Tx) error {
		q := tx.Queue(store.Qualify(project, request.Queue))
		if q.Retired {
			return unknownQueue(tx.Snapshot(), project, request.Queue)
		}
		before := q.Limits
		tx.Reconfigure(q, func() { change(q, ChangeBy(ctx, tx, request.Reason)) })
		view = queueView(q, tx.Snapshot().Backlogs()[q.Name], tx.Now)
		return Record(ctx, tx, service.AuditEntry{
			Project: project, Action: action, Subject: request.Queue, Detail: units.LimitsDifference(before, q.Limits),
			Reason: request.Reason,
		})
	})
	return view, err
}

func unknownQueue(v *store.View, project, name string) error {
	var known []string
	for _, q := range v.Queues() {
		if owner, queue := store.Unqualify(q.Name); owner == project && !q.Retired {
			known = append(known, queue)
		}
	}
	return problem.Undeclared("queue", "project %q has no queue %q%s", project, name, spelling.Suggest(name, known))
}
