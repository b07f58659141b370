package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/problem"
)

// View reads the store as of one moment.
type View struct {
	ctx     context.Context
	session *session
	dialect dialect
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
		return ctx.Err()
	}
	return problem.New(problem.Unavailable, "the store is unavailable: %w", err)
}

// session is one connection with its prepared statements.
type session struct {
	conn     *sql.Conn
	prepared map[statementKey]*sql.Stmt
}

// statementKey is a query, and the SELECT that stands for its {rows}.
type statementKey struct{ query, rows string }

func (s *session) close() {
	if s == nil {
		return
	}
	for _, statement := range s.prepared {
		statement.Close()
	}
	// Only a connection reported as bad is really closed, not pooled.
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
	s.conn.Close()
}

func (v *View) prepare(key statementKey) *sql.Stmt {
	if v.err != nil {
		return nil
	}
	statement := v.session.prepared[key]
	if statement == nil {
		query := v.dialect.statement(strings.Replace(key.query, rowsMarker, key.rows, 1))
		if statement, v.err = v.session.conn.PrepareContext(v.ctx, query); v.err == nil {
			v.session.prepared[key] = statement
		}
	}
	return statement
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

// each calls run once, or for a query with rows once for each part that the
// dialect cuts them into: not at all when there are none.
func (v *View) each(query string, args []any, run func(*sql.Stmt, []any) error) {
	try := func(selected string, args []any) {
		if statement := v.prepare(statementKey{query, selected}); v.err == nil {
			v.fail(run(statement, args))
		}
	}
	for i, arg := range args {
		if table, ok := arg.(rows); ok {
			for selected, values := range v.dialect.selects(table) {
				if len(args) > 1 {
					values = slices.Concat(args[:i], values, args[i+1:])
				}
				try(selected, values)
			}
			return
		}
	}
	try("", args)
}

// exec runs a statement, and returns how many rows it changed.
func (v *View) exec(query string, args ...any) (changed int64) {
	v.each(query, args, func(statement *sql.Stmt, args []any) error {
		result, err := statement.ExecContext(v.ctx, args...)
		if err != nil {
			return err
		}
		n, err := result.RowsAffected()
		changed += n
		return err
	})
	return changed
}

// scan reads each row into the same targets and calls next, until next returns
// false. Since the connection is busy meanwhile, next must not use the view.
func (v *View) scan(query string, args, targets []any, next func() bool) {
	v.each(query, args, func(statement *sql.Stmt, args []any) error {
		found, err := statement.QueryContext(v.ctx, args...)
		if err != nil {
			return err
		}
		defer found.Close()
		for found.Next() {
			if err := found.Scan(targets...); err != nil || !next() {
				return err
			}
		}
		return found.Err()
	})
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
func list[T any](v *View, fields func(*T) []any, query string, args ...any) (items []T) {
	var item, zero T
	v.scan(query, args, fields(&item), func() bool {
		items, item = append(items, item), zero
		return true
	})
	return items
}

// column reads a query of one column.
func column[T any](v *View, query string, args ...any) []T {
	return list(v, func(value *T) []any { return []any{value} }, query, args...)
}
