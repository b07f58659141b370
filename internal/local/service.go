// Package local implements the service over an engine in this process. It
// knows nothing of project files: those who declare hooks give it a Catalog.
package local

import (
	"context"
	"strconv"
	"time"

	"github.com/ecluse/ecluse/internal/archive"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// Catalog is what this process has loaded.
type Catalog interface {
	// Resolve checks a project's name. An empty one means the only project.
	Resolve(project string) (string, error)
	// Ready returns why a hook could not run now, if there is a reason.
	Ready(project, hook string) error
}

// Service is every operation that needs no more than the engine.
type Service struct {
	callers recentCallers
	engine  *engine.Engine
	store   *store.Store
	catalog Catalog
	hub     *hub
	archive archive.Archive
}

// New returns the service over an engine.
func New(e *engine.Engine, catalog Catalog) *Service {
	return &Service{engine: e, store: e.Store(), catalog: catalog, hub: newHub(e)}
}

// paged is pageOf a list in the store.
func paged[T any](
	ctx context.Context, s *store.Store, page service.Page, until time.Time,
	read func(v *store.View, until time.Time, limit int) []T, timeOf func(T) time.Time,
) (service.List[T], error) {
	return pageOf(page, until, func(until time.Time, limit int) ([]T, error) {
		return s.Get(ctx, func(v *store.View) []T { return read(v, until, limit) })
	}, timeOf)
}

// pageOf reads one page of a list that is ordered by time, newest first. A
// cursor is the time of the last item, which no other item shares.
func pageOf[T any](
	page service.Page, until time.Time, read func(until time.Time, limit int) ([]T, error), timeOf func(T) time.Time,
) (list service.List[T], err error) {
	if page.Limit < 0 || page.Limit > service.MaxPageSize {
		return list, problem.InField("limit", problem.New(problem.Invalid, "a page holds 1 to %d items", service.MaxPageSize))
	}
	if page.Limit == 0 {
		page.Limit = service.DefaultPageSize
	}
	if page.Cursor != "" {
		last, err := parseCursor(page.Cursor)
		if err != nil {
			return list, err
		}
		if until.IsZero() || last.Before(until) {
			until = last
		}
	}
	items, err := read(until, page.Limit+1)
	if len(items) > page.Limit {
		items = items[:page.Limit]
		list.Next = cursorOf(timeOf(items[page.Limit-1]))
	}
	list.Items = append([]T{}, items...)
	return list, err
}

const cursorBase = 36

func cursorOf(t time.Time) string { return strconv.FormatInt(t.UnixNano(), cursorBase) }

func parseCursor(cursor string) (time.Time, error) {
	n, err := strconv.ParseInt(cursor, cursorBase, 64)
	if err != nil || n <= 0 {
		return time.Time{}, problem.InField("cursor", problem.New(problem.Invalid, "%q is not a cursor that ecluse gave", cursor))
	}
	return time.Unix(0, n), nil
}
