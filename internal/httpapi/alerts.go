package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

type alertsQuery struct {
	ProjectQuery
	State string `query:"state" doc:"open or cleared. Default: both"`
	PageQuery
}

func (a *API) routeAlerts() {
	a.handle(route{"listAlerts", "GET /alerts", "List open and past alerts, newest first"},
		func(ctx context.Context, query *alertsQuery) (service.List[job.Alert], error) {
			return listed(a.service.Alerts(ctx, service.AlertFilter{Project: query.Project, State: query.State}, query.page()))
		})
	a.handle(route{"listErrorKinds", "GET /error-kinds", "Count failed attempts by hook, queue and kind"},
		func(ctx context.Context, query *ProjectQuery) (service.List[service.ErrorKind], error) {
			return whole(a.service.ErrorKinds(ctx, query.Project))
		})
}
