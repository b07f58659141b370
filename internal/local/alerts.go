package local

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// Alerts implements service.Alerts.
func (s *Service) Alerts(ctx context.Context, filter service.AlertFilter, page service.Page) (service.List[job.Alert], error) {
	if filter.State != "" && filter.State != job.AlertOpen && filter.State != job.AlertCleared {
		return service.List[job.Alert]{}, problem.InField("state",
			problem.New(problem.Invalid, "%q is not the state of an alert: use open or cleared", filter.State))
	}
	return paged(ctx, s.store, page, time.Time{}, func(v *store.View, until time.Time, limit int) (alerts []job.Alert) {
		for _, a := range v.Alerts(filter.Project, filter.State, until, limit) {
			alerts = append(alerts, a.Public())
		}
		return alerts
	}, func(a job.Alert) time.Time { return a.OpenedAt })
}

// ErrorKinds implements service.Alerts.
func (s *Service) ErrorKinds(ctx context.Context, project string) ([]service.ErrorKind, error) {
	return s.store.Get(ctx, func(v *store.View) []service.ErrorKind {
		kinds := []service.ErrorKind{}
		for _, kind := range v.ErrorKinds(project) {
			kinds = append(kinds, service.ErrorKind(kind))
		}
		return kinds
	})
}
