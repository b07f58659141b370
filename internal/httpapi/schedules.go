package httpapi

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

func (a *API) routeSchedules() {
	const path = " /projects/{project}/hooks/{hook}/schedule/"
	a.handle(route{"listSchedules", "GET /schedules", "List schedules with their next dates"},
		func(ctx context.Context, query *ProjectQuery) (service.List[service.Schedule], error) {
			return whole(a.service.Schedules(ctx, query.Project))
		})
	a.handle(route{"listScheduleRuns", "GET" + path + "runs", "List a schedule's last runs and skips, newest first"},
		func(ctx context.Context, params *HookPath) (service.List[service.ScheduleRun], error) {
			return whole(a.service.ScheduleRuns(ctx, params.project(), params.Hook))
		})
	a.handleBody(route{"listNextDates", "POST" + path + "next", "List a schedule's next dates, or preview those of a change"},
		func(ctx context.Context, params *HookPath, request service.DatesRequest) (service.List[time.Time], error) {
			request.Project, request.Hook = params.project(), params.Hook
			return whole(a.service.NextDates(ctx, request))
		})

	change := func(verb, summary string, call func(context.Context, service.ScheduleChange) (service.Schedule, error)) {
		a.handleBody(route{verb + "Schedule", "POST" + path + verb, summary},
			func(ctx context.Context, params *HookPath, change service.ScheduleChange) (service.Schedule, error) {
				change.Project, change.Hook = params.project(), params.Hook
				return call(ctx, change)
			})
	}
	change("set", "Override a hook's schedule, or give it one", a.service.SetSchedule)
	change("pause", "Pause a schedule", a.service.PauseSchedule)
	change("resume", "Resume a schedule from its next date", a.service.ResumeSchedule)
	change("reset", "Drop a schedule's override", a.service.ResetSchedule)
}
