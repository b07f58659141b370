package local

import (
	"cmp"
	"context"

	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/store"
)

const everyName = "*"

// Figures implements service.Charts, from what figures.Recorder has stored.
func (s *Service) Figures(ctx context.Context, request service.FiguresRequest) (service.Figures, error) {
	span, err := figures.ParseSpan(cmp.Or(request.Last, "15m"), request.Until, s.store.Now())
	if err == nil && request.Project != "" {
		_, err = s.catalog.Resolve(request.Project)
	}
	if err != nil {
		return service.Figures{}, err
	}
	if request.Queue == "" && request.Hook == "" {
		request.Queue, request.Hook = everyName, everyName
	}
	answer := service.Figures{From: span.From, To: span.To, StepSeconds: span.Step.Seconds()}
	err = s.store.Read(ctx, func(v *store.View) (err error) {
		for hook, backlog := range v.HookBacklogs() {
			if owner, _ := store.Unqualify(hook); request.Project == "" || request.Project == owner {
				answer.Queued, answer.Running = answer.Queued+backlog.Queued, answer.Running+backlog.Running
			}
		}
		if answer.Queues, err = charts(v, span, request, figures.Queue, request.Queue); err == nil {
			answer.Hooks, err = charts(v, span, request, figures.Hook, request.Hook)
		}
		return err
	})
	return answer, err
}

func charts(v *store.View, span figures.Span, request service.FiguresRequest, kind figures.Kind, wanted string) ([]service.Series, error) {
	found := []service.Series{}
	var known []string
	for _, series := range figures.Declared(v) {
		owner, name := store.Unqualify(series.Name)
		if series.Kind != kind || request.Project != "" && request.Project != owner {
			continue
		}
		if known = append(known, name); wanted == name || wanted == everyName {
			found = append(found, span.Chart(v, series, !request.Totals))
		}
	}
	if len(found) == 0 && wanted != "" && wanted != everyName {
		return nil, problem.New(problem.NotFound, "there is no %s %q%s", kind, wanted, spelling.Suggest(wanted, known))
	}
	return found, nil
}
