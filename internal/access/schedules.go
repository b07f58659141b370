package access

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Schedules(ctx context.Context, project string) ([]service.Schedule, error) {
	return within(ctx, service.Viewer, &project, &project, g.inner.Schedules)
}

func (g guard) ScheduleRuns(ctx context.Context, project, hook string) ([]service.ScheduleRun, error) {
	if err := permit(ctx, service.Viewer, &project); err != nil {
		return nil, err
	}
	return g.inner.ScheduleRuns(ctx, project, hook)
}

func (g guard) NextDates(ctx context.Context, request service.DatesRequest) ([]time.Time, error) {
	return within(ctx, service.Viewer, &request, &request.Project, g.inner.NextDates)
}

func (g guard) SetSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return within(ctx, service.Operator, &change, &change.Project, g.inner.SetSchedule)
}

func (g guard) PauseSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return within(ctx, service.Operator, &change, &change.Project, g.inner.PauseSchedule)
}

func (g guard) ResumeSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return within(ctx, service.Operator, &change, &change.Project, g.inner.ResumeSchedule)
}

func (g guard) ResetSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return within(ctx, service.Operator, &change, &change.Project, g.inner.ResetSchedule)
}
