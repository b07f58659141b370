package httpapi

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

type figuresQuery struct {
	ProjectQuery
	Queue  string    `query:"queue" doc:"A name, or * for all. With neither queue nor hook, all of both"`
	Hook   string    `query:"hook" doc:"A name, or * for all"`
	Last   string    `query:"last" doc:"The length of the span. Default 15m, at most 400d"`
	Until  time.Time `query:"until" doc:"The end of the span. Default now"`
	Totals bool      `query:"totals" doc:"Leave out the points"`
}

type sheetQuery struct {
	ProjectQuery
	Last string `query:"last" doc:"The span up to now. Default 7d, at most 400d"`
}

func (a *API) routeFigures() {
	a.handle(route{"getFigures", "GET /figures", "Get the figures of queues and hooks over time"},
		func(ctx context.Context, query *figuresQuery) (service.Figures, error) {
			return a.service.Figures(ctx, service.FiguresRequest{
				Project: query.Project, Queue: query.Queue, Hook: query.Hook, Last: query.Last, Until: query.Until, Totals: query.Totals,
			})
		})
	a.handle(route{"getSheet", "GET /sheet", "Get settings, figures, past changes and advice"},
		func(ctx context.Context, query *sheetQuery) (service.Sheet, error) {
			return a.service.Sheet(ctx, service.SheetRequest{Project: query.Project, Last: query.Last})
		})
}
