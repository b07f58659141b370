package store

import (
	"context"
	"slices"

	"github.com/ecluse/ecluse/internal/problem"
)

// View reads the store as of one moment.
type View struct {
	ctx     context.Context
	session session
	err     error
}

// Err is the failure that has stuck, if any.
func (v *View) Err() error { return v.err }

func (v *View) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

func unavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return problem.New(problem.Unavailable, "the store is unavailable: %w", err)
}

// session is one connection. Its statements are in SQLite's terms.
type session interface {
	// send may hold a statement back, to travel with the next exec or scan.
	send(ctx context.Context, query string, args []any) error
	exec(ctx context.Context, query string, args []any) (changed int64, err error)
	scan(ctx context.Context, query string, args, targets []any, next func() bool) error
	// script runs the statements of a migration.
	script(ctx context.Context, text string) error
	// close rolls back what is under way.
	close()
}

// rowsMarker stands for a SELECT of the one argument that is of type rows.
const rowsMarker = "{rows}"

// rows is a table sent as an argument. Its values are int64, bool, string or []byte.
type rows struct {
	width  int
	values []any
}

func (r *rows) add(values ...any) {
	r.width = len(values)
	r.values = append(r.values, values...)
}

func idRows[T ~int64](ids []T) (r rows) {
	r.values = make([]any, 0, len(ids))
	for _, id := range ids {
		r.add(int64(id))
	}
	return r
}

func textRows(texts []string) (r rows) {
	for _, text := range texts {
		r.add(text)
	}
	return r
}

// skips reports whether a statement is not to be run: after a failure, or over no rows.
func (v *View) skips(args []any) bool {
	return v.err != nil || slices.ContainsFunc(args, func(arg any) bool {
		table, ok := arg.(rows)
		return ok && len(table.values) == 0
	})
}

// exec runs a statement, and returns how many rows it changed.
func (v *View) exec(query string, args ...any) (changed int64) {
	if !v.skips(args) {
		changed, v.err = v.session.exec(v.ctx, query, args)
	}
	return changed
}

// send is exec without waiting for the answer, which spares a round trip.
func (v *View) send(query string, args ...any) {
	if !v.skips(args) {
		v.err = v.session.send(v.ctx, query, args)
	}
}

// scan reads each row into the same targets and calls next, until next returns
// false. Since the connection is busy meanwhile, next must not use the view.
func (v *View) scan(query string, args, targets []any, next func() bool) {
	if !v.skips(args) {
		v.fail(v.session.scan(v.ctx, query, args, targets, next))
	}
}

// one reads the first row into targets, and reports whether there was one.
func (v *View) one(query string, args []any, targets ...any) (found bool) {
	v.scan(query, args, targets, func() bool {
		found = true
		return false
	})
	return found
}

// list reads every row as a T, whose columns go to the targets that fields gives.
func (v *View) list[T any](fields func(*T) []any, query string, args ...any) (items []T) {
	var item, zero T
	v.scan(query, args, fields(&item), func() bool {
		items, item = append(items, item), zero
		return true
	})
	return items
}

// column reads a query of one column.
func (v *View) column[T any](query string, args ...any) []T {
	return v.list(func(value *T) []any { return []any{value} }, query, args...)
}
