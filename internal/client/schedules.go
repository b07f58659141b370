package client

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

func schedulePath(project, hook, verb string) string {
	return hookPath(project, hook) + "/schedule/" + verb
}

func (c *Client) Schedules(ctx context.Context, project string) ([]service.Schedule, error) {
	return c.items[service.Schedule](ctx, get("/schedules", query{"project": project}))
}

func (c *Client) ScheduleRuns(ctx context.Context, project, hook string) ([]service.ScheduleRun, error) {
	return c.items[service.ScheduleRun](ctx, get(schedulePath(project, hook, "runs"), nil))
}

func (c *Client) NextDates(ctx context.Context, request service.DatesRequest) ([]time.Time, error) {
	return c.items[time.Time](ctx, post(schedulePath(request.Project, request.Hook, "next"), request))
}

func (c *Client) SetSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return c.changeSchedule(ctx, "set", change)
}

func (c *Client) PauseSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return c.changeSchedule(ctx, "pause", change)
}

func (c *Client) ResumeSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return c.changeSchedule(ctx, "resume", change)
}

func (c *Client) ResetSchedule(ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
	return c.changeSchedule(ctx, "reset", change)
}

func (c *Client) changeSchedule(ctx context.Context, verb string, change service.ScheduleChange) (service.Schedule, error) {
	return c.call[service.Schedule](ctx, post(schedulePath(change.Project, change.Hook, verb), change))
}
