package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"iter"
	"slices"
	"strings"
)

// A table goes in parts whose heights are powers of two, then one last of any
// height, so that a query has few prepared forms.
const sqliteMaxRows, sqliteAnyRows = 64, 8

// sqliteSession is one connection with its prepared statements.
type sqliteSession struct {
	dialect  *sqlite
	conn     *sql.Conn
	prepared map[statementKey]*sql.Stmt
}

// statementKey is a query, and the SELECT that stands for its {rows}.
type statementKey struct{ query, rows string }

func (d *sqlite) connect(ctx context.Context) (session, error) {
	conn, err := d.db.Conn(ctx)
	return &sqliteSession{dialect: d, conn: conn, prepared: map[statementKey]*sql.Stmt{}}, err
}

func (s *sqliteSession) close() {
	for _, statement := range s.prepared {
		statement.Close()
	}
	disconnect(s.conn)
}

func disconnect(conn *sql.Conn) {
	// Only a connection reported as bad is really closed, not pooled.
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	conn.Close()
}

func (s *sqliteSession) script(ctx context.Context, text string) error {
	_, err := s.conn.ExecContext(ctx, text)
	return err
}

func (s *sqliteSession) send(ctx context.Context, query string, args []any) error {
	_, err := s.exec(ctx, query, args)
	return err
}

func (s *sqliteSession) exec(ctx context.Context, query string, args []any) (changed int64, err error) {
	err = s.each(ctx, query, args, func(statement *sql.Stmt, args []any) error {
		result, err := statement.ExecContext(ctx, args...)
		if err != nil {
			return err
		}
		n, err := result.RowsAffected()
		changed += n
		return err
	})
	return changed, err
}

func (s *sqliteSession) scan(ctx context.Context, query string, args, targets []any, next func() bool) error {
	return s.each(ctx, query, args, func(statement *sql.Stmt, args []any) error {
		found, err := statement.QueryContext(ctx, args...)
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

// each calls run once, or for a query with rows once for each part of them.
func (s *sqliteSession) each(ctx context.Context, query string, args []any, run func(*sql.Stmt, []any) error) error {
	try := func(selected string, args []any) error {
		statement, err := s.prepare(ctx, statementKey{query, selected})
		if err != nil {
			return err
		}
		return run(statement, args)
	}
	for i, arg := range args {
		if table, ok := arg.(rows); ok {
			for selected, values := range s.dialect.selects(table) {
				if len(args) > 1 {
					values = slices.Concat(args[:i], values, args[i+1:])
				}
				if err := try(selected, values); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return try("", args)
}

func (s *sqliteSession) prepare(ctx context.Context, key statementKey) (statement *sql.Stmt, err error) {
	if statement = s.prepared[key]; statement != nil {
		return statement, nil
	}
	// This spares each insert a journal of its own: any failure ends the transaction anyway.
	query := strings.Replace(key.query, "INSERT INTO", "INSERT OR ROLLBACK INTO", 1)
	if statement, err = s.conn.PrepareContext(ctx, strings.Replace(query, rowsMarker, key.rows, 1)); err == nil {
		s.prepared[key] = statement
	}
	return statement, err
}

// selects turns rows into one or more SELECTs, each with its arguments.
func (d *sqlite) selects(r rows) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for height, rest := sqliteMaxRows, r.values; len(rest) > 0; {
			left := len(rest) / r.width
			for height > left && height > sqliteAnyRows {
				height /= 2
			}
			height = min(height, left)
			size := height * r.width
			if !yield(d.placeholders(height, r.width), rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (d *sqlite) placeholders(height, width int) string {
	text, known := d.values.Load([2]int{height, width})
	if !known {
		row := "(?" + strings.Repeat(",?", width-1) + ")"
		text = "VALUES " + row + strings.Repeat(","+row, height-1)
		d.values.Store([2]int{height, width}, text)
	}
	return text.(string)
}
