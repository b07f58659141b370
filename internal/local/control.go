package local

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// Cancel implements service.Controller.
func (s *Service) Cancel(ctx context.Context, request service.Selection) (counts job.Cancellation, err error) {
	filter, project, err := s.selection(ctx, request, request.Filter)
	if err != nil {
		return counts, err
	}
	if request.DryRun {
		return s.store.Get(ctx, func(v *store.View) job.Cancellation { return engine.CountCancel(v, filter) })
	}
	err = s.engine.Do(ctx, func(tx *engine.Tx) error {
		counts = tx.Cancel(filter)
		return Record(ctx, tx, service.AuditEntry{
			Project: project, Action: "jobs.cancel", Subject: describe(request), Reason: request.Reason,
			Detail: fmt.Sprintf("%d removed, %d stopped, %d already finished", counts.Removed, counts.Stopping, counts.Finished),
		})
	})
	if err != nil {
		return counts, err
	}
	return counts, s.engine.AwaitCancels(ctx)
}

// Retry implements service.Controller.
func (s *Service) Retry(ctx context.Context, request service.Selection) (job.Revival, error) {
	revivable, possible := engine.Revivable(request.Filter)
	if !possible {
		return job.Revival{}, problem.InField("states", problem.New(problem.Invalid, "only failed and cancelled jobs can be retried"))
	}
	filter, project, err := s.selection(ctx, request, revivable)
	if err != nil {
		return job.Revival{}, err
	}
	return s.engine.Revive(ctx, filter, request.DryRun, func(tx *engine.Tx, revival job.Revival) error {
		return Record(ctx, tx, service.AuditEntry{
			Project: project, Action: "jobs.retry", Subject: describe(request), Reason: request.Reason,
			Detail: fmt.Sprintf("%d retried", revival.Retried),
		})
	})
}

// Resume implements service.Controller.
func (s *Service) Resume(ctx context.Context, id job.BatchID) (job.Batch, error) {
	batch, err := s.Batch(ctx, id)
	if err != nil || batch.State.Ended() {
		return batch, err
	}
	for _, hook := range batch.Hooks {
		if _, err := s.Target(batch.Project, hook); err != nil {
			return job.Batch{}, err
		}
	}
	if err := s.engine.Do(ctx, func(tx *engine.Tx) error { tx.Adopt(id); return nil }); err != nil {
		return job.Batch{}, err
	}
	return s.Batch(ctx, id)
}

// selection checks a request, and narrows its filter to its limit. It also
// returns the one project that is concerned, if there is just one.
func (s *Service) selection(ctx context.Context, request service.Selection, filter job.Filter) (job.Filter, string, error) {
	if err := request.Check(); err != nil {
		return filter, "", err
	}
	switch {
	case request.Empty():
		return filter, "", problem.New(problem.Invalid, "say which jobs: by id, by batch, or with a filter")
	case len(filter.IDs) > engine.MaxIDs:
		return filter, "", problem.New(problem.TooLarge, "name at most %d jobs at once, or use a filter", engine.MaxIDs)
	case request.Limit < 0 || request.Limit > job.MaxBatchJobs:
		return filter, "", problem.InField("limit", problem.New(problem.Invalid, "a limit is from 1 to %d", job.MaxBatchJobs))
	}
	projects := map[string]bool{}
	err := s.store.Read(ctx, func(v *store.View) error {
		if request.Limit > 0 {
			if newest := v.Select(filter, request.Limit); len(newest) > 0 {
				filter.Since, filter.Until = newest[len(newest)-1].Created(), newest[0].Created().Add(1)
			}
		}
		return named(v, filter, projects)
	})
	project := filter.Project
	if len(projects) == 1 {
		for project = range projects {
			break
		}
	} else if project == "" {
		project, _ = s.catalog.Resolve("") // With several projects, the entry belongs to none.
	}
	return filter, project, s.explainArchived(ctx, filter, err)
}

// named checks that the jobs and batch which a filter names exist in its project, and collects their projects.
func named(v *store.View, filter job.Filter, projects map[string]bool) error {
	visible := func(project string) bool { return project != "" && (filter.Project == "" || filter.Project == project) }
	if filter.Batch != 0 {
		project := v.BatchRow(filter.Batch).Project
		if !visible(project) {
			return notFound("batch", filter.Batch)
		}
		projects[project] = true
	}
	owners := map[job.ID]string{}
	for _, j := range v.Jobs(v.Records(filter.IDs, store.WithoutPayload)) {
		owners[j.ID] = j.Project
	}
	for _, id := range filter.IDs {
		if !visible(owners[id]) {
			return notFound("job", id)
		}
		projects[owners[id]] = true
	}
	return nil
}

// describe puts a selection into words, for the audit log.
func describe(s service.Selection) string {
	const listed = 20
	var words []string
	add := func(set bool, format string, args ...any) {
		if set {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	for _, id := range s.IDs[:min(len(s.IDs), listed)] {
		add(true, "%s", id)
	}
	add(len(s.IDs) > listed, "%d more", len(s.IDs)-listed)
	add(s.Batch != 0, "batch %s", s.Batch)
	add(s.Hook != "", "hook %s", s.Hook)
	add(s.Trigger != "", "trigger %s", s.Trigger)
	for _, state := range s.States {
		add(true, "%s", state)
	}
	add(s.Partial, "partial")
	add(!s.Since.IsZero(), "since %s", s.Since.Format(time.RFC3339))
	add(!s.Until.IsZero(), "until %s", s.Until.Format(time.RFC3339))
	add(s.Limit > 0, "the newest %d", s.Limit)
	add(len(words) == 0, "every job")
	return strings.Join(words, ", ")
}
