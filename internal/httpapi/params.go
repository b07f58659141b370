package httpapi

import (
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

// The parameters that several routes share. huma sees only exported ones.
type (
	// ProjectPath names a project.
	ProjectPath struct {
		Project string `path:"project" doc:"A project's name, or - for the only one"`
	}
	// HookPath names a hook.
	HookPath struct {
		ProjectPath
		Hook string `path:"hook"`
	}
	// JobPath names a job.
	JobPath struct {
		ID string `path:"id" example:"jdo4k2v9xq1mz"`
	}
	// BatchPath names a batch.
	BatchPath struct {
		ID string `path:"id" example:"bdo4k2v9xq1mz"`
	}
	// ProjectQuery narrows a list to one project.
	ProjectQuery struct {
		Project string `query:"project" doc:"Default: every project that the token may see"`
	}
	// PeriodQuery narrows a list to a span of time.
	PeriodQuery struct {
		Since time.Time `query:"since"`
		Until time.Time `query:"until" doc:"Excluded"`
	}
	// PageQuery asks for part of a list.
	PageQuery struct {
		Limit  int    `query:"limit" doc:"Default 50, at most 1000"`
		Cursor string `query:"cursor" doc:"The next of the page before"`
	}
)

func (p ProjectPath) project() string {
	if p.Project == wire.OnlyProject {
		return ""
	}
	return p.Project
}

func (q PageQuery) page() service.Page { return service.Page{Limit: q.Limit, Cursor: q.Cursor} }

// whole gives a list that has one page the same form as any other.
func whole[T any](items []T, err error) (service.List[T], error) {
	return listed(service.List[T]{Items: items}, err)
}

// listed makes an empty list [] and not null.
func listed[T any](list service.List[T], err error) (service.List[T], error) {
	if list.Items == nil {
		list.Items = []T{}
	}
	return list, err
}

func splitCommas(values []string) (items []string) {
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// parseEach reads a parameter that is repeated, or has commas between its values.
func parseEach[T any](name string, values []string, parse func(string) (T, error)) (parsed []T, err error) {
	for _, text := range splitCommas(values) {
		value, err := parse(text)
		if err != nil {
			return nil, problem.InField(name, err)
		}
		parsed = append(parsed, value)
	}
	return parsed, nil
}
