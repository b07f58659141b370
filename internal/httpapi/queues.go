package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

type queuePath struct {
	ProjectPath
	Queue string `path:"queue"`
}

func (a *API) routeQueues() {
	a.handle(route{"listQueues", "GET /queues", "List queues with their limits"},
		func(ctx context.Context, query *ProjectQuery) (service.List[service.Queue], error) {
			return whole(a.service.Queues(ctx, query.Project))
		})

	change := func(verb, summary string, call func(context.Context, service.QueueChange) (service.Queue, error)) {
		a.handleBody(route{verb + "Queue", "POST /projects/{project}/queues/{queue}/" + verb, summary},
			func(ctx context.Context, params *queuePath, change service.QueueChange) (service.Queue, error) {
				change.Project, change.Queue = params.project(), params.Queue
				return call(ctx, change)
			})
	}
	change("set", "Override a queue's limits", a.service.SetQueue)
	change("pause", "Pause a queue", a.service.PauseQueue)
	change("resume", "Lift a queue's pause or hold", a.service.ResumeQueue)
	change("reset", "Drop a queue's overrides and learned pace", a.service.ResetQueue)
}
