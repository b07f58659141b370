package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

type projectsQuery struct {
	Brief bool `query:"brief" doc:"Leave out the hooks"`
}

type auditQuery struct {
	ProjectQuery
	PeriodQuery
	PageQuery
}

func (a *API) routeProjects() {
	a.handle(route{"listProjects", "GET /projects", "List projects with their repos and hooks"},
		func(ctx context.Context, query *projectsQuery) (service.List[service.Project], error) {
			return whole(a.service.Projects(ctx, service.ProjectsRequest(*query)))
		})
	a.handle(route{"listAudit", "GET /audit", "List what operators did, newest first"},
		func(ctx context.Context, query *auditQuery) (service.List[service.AuditEntry], error) {
			filter := service.AuditFilter{Project: query.Project, Since: query.Since, Until: query.Until}
			return listed(a.service.Audit(ctx, filter, query.page()))
		})
}
