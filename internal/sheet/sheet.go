// Package sheet sets each project's settings beside its figures, and draws advice from them.
package sheet

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/store"
)

// maxHistory bounds the changes that a project's sheet lists.
const maxHistory = 50

// Source is the part of the service that a sheet is made from.
type Source interface {
	service.Projects
	Queues(ctx context.Context, project string) ([]service.Queue, error)
	Schedules(ctx context.Context, project string) ([]service.Schedule, error)
	ErrorKinds(ctx context.Context, project string) ([]service.ErrorKind, error)
}

// Maker implements service.Sheets.
type Maker struct {
	Store  *store.Store
	Source Source
	// QueueRetry gives a queue's own retry policy. It is nil where queues have none.
	QueueRetry func(project, queue string) service.Retry
}

// Sheet implements service.Sheets.
func (m Maker) Sheet(ctx context.Context, request service.SheetRequest) (service.Sheet, error) {
	span, err := figures.ParseSpan(cmp.Or(request.Last, "7d"), time.Time{}, m.Store.Now())
	if err != nil {
		return service.Sheet{}, err
	}
	projects, err := m.Source.Projects(ctx, service.ProjectsRequest{})
	if err != nil {
		return service.Sheet{}, err
	}
	sheet := service.Sheet{From: span.From, To: span.To, Projects: []service.ProjectSheet{}}
	var names []string
	for _, project := range projects {
		if names = append(names, project.Name); request.Project != "" && request.Project != project.Name {
			continue
		}
		page, err := m.project(ctx, project, span)
		if err != nil {
			return service.Sheet{}, err
		}
		sheet.Projects = append(sheet.Projects, page)
	}
	if request.Project != "" && len(sheet.Projects) == 0 {
		return service.Sheet{}, problem.Undeclared("project", "there is no project %q%s", request.Project, spelling.Suggest(request.Project, names))
	}
	return sheet, nil
}

// page is a project's sheet in the making.
type page struct {
	service.ProjectSheet
	view *store.View
	span figures.Span
}

func (m Maker) project(ctx context.Context, project service.Project, span figures.Span) (service.ProjectSheet, error) {
	queues, queuesErr := m.Source.Queues(ctx, project.Name)
	schedules, schedulesErr := m.Source.Schedules(ctx, project.Name)
	kinds, kindsErr := m.Source.ErrorKinds(ctx, project.Name)
	if err := cmp.Or(queuesErr, schedulesErr, kindsErr); err != nil {
		return service.ProjectSheet{}, err
	}
	slices.SortStableFunc(kinds, func(a, b service.ErrorKind) int { return cmp.Compare(b.Count, a.Count) })
	return m.Store.Get(ctx, func(v *store.View) service.ProjectSheet {
		p := page{
			view: v, span: span, Name: project.Name, Timezone: project.Timezone, Advice: []service.Advice{},
			Queues: []service.QueueSheet{}, Hooks: []service.HookSheet{}, History: []service.PastChange{},
		}
		for _, queue := range queues {
			row := service.QueueSheet{Queue: queue}
			if m.QueueRetry != nil {
				row.Retry = m.QueueRetry(project.Name, queue.Name)
			}
			p.addQueue(row)
		}
		for _, hook := range project.Hooks {
			p.addHook(hook, schedules, kinds)
		}
		slices.SortStableFunc(p.Advice, func(a, b service.Advice) int { return urgency(b) - urgency(a) })
		slices.SortFunc(p.History, func(a, b service.PastChange) int { return b.After.From.Compare(a.After.From) })
		p.History = p.History[:min(len(p.History), maxHistory)]
		return p.ProjectSheet
	})
}

// read sums up a series, adds its changes to the history, and gathers its evidence.
func (p *page) read(series figures.Series) (service.Summary, evidence) {
	sum, eras := figures.Sum(p.span.Cells(p.view, series)), figures.ErasOf(p.view, series)
	p.History = append(p.History, eras.History(p.span.To)...)
	e := evidence{Activity: sum, from: p.span.From, now: p.span.To}
	if len(eras) > 0 && eras[0].Change != nil {
		if e.changedAt = eras[0].Start; e.changedAt.After(e.from) {
			e.Activity, e.from = eras[0].Activity, e.changedAt
		}
	}
	e.summary = figures.Summarise(&e.Activity, e.from, e.now)
	return figures.Summarise(&sum, p.span.From, p.span.To), e
}

func (p *page) addQueue(row service.QueueSheet) {
	series := figures.Series{Kind: figures.Queue, Name: store.Qualify(p.Name, row.Name)}
	q := queueEvidence{queue: row.Queue}
	if row.Figures, q.evidence = p.read(series); row.Queued > 0 || q.Refusals > 0 {
		q.minutes = figures.Minutes(p.view, series, q.from, q.now)
	}
	p.Queues, p.Advice = append(p.Queues, row), append(p.Advice, q.advice()...)
}

func (p *page) addHook(hook service.Hook, schedules []service.Schedule, kinds []service.ErrorKind) {
	h := hookEvidence{hook: service.HookSheet{Hook: hook, Errors: []service.ErrorKind{}}}
	h.hook.Figures, h.evidence = p.read(figures.Series{Kind: figures.Hook, Name: store.Qualify(p.Name, hook.Name)})
	if i := slices.IndexFunc(schedules, func(s service.Schedule) bool { return s.Hook == hook.Name }); i >= 0 {
		h.hook.Schedule, h.runs = &schedules[i], p.view.ScheduleRuns(p.Name, hook.Name)
	}
	for _, kind := range kinds {
		if kind.Hook == hook.Name && !kind.LastAt.Before(p.span.From) {
			h.hook.Errors = append(h.hook.Errors, kind)
		}
	}
	p.Hooks, p.Advice = append(p.Hooks, h.hook), append(p.Advice, h.advice()...)
}
