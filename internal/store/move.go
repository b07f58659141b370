package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	sqlitedriver "modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/ecluse/ecluse/internal/problem"
)

// movedSuffix names the note that keeps a moved store from being opened, which
// would run its jobs and spend its limits a second time.
const movedSuffix = "-moved"

// Move copies every table of a SQLite store into an unused PostgreSQL one, in
// one transaction, and then shuts the first. It returns each table's rows.
func Move(ctx context.Context, path, database string) (copied map[string]int64, err error) {
	if path, err = existingStore(path); err != nil {
		return nil, err
	}
	target, err := openPostgres(ctx, database)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	source, err := openSQLite(ctx, path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	err = source.use(ctx, source.writer, func(from *View) (err error) {
		if err := source.dialect.(*sqlite).monopolize(from); err != nil {
			return err
		}
		if copied, err = target.fill(ctx, from); err != nil {
			return err
		}
		return markMoved(path, target.dialect.(*postgres))
	})
	return copied, err
}

// monopolize takes a lock that SQLite grants only while no one else has the file open.
func (d *sqlite) monopolize(v *View) error {
	disconnect(d.anchor)
	err := v.session.script(v.ctx, "PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
	if refusal, ok := errors.AsType[*sqlitedriver.Error](err); ok && refusal.Code()&0xff == sqlitelib.SQLITE_BUSY {
		return problem.New(problem.Conflict, "%s is in use: stop its server and any ecluse command first", d.path)
	}
	return err
}

func (s *Store) fill(ctx context.Context, from *View) (map[string]int64, error) {
	tables := from.column[string](`SELECT name FROM sqlite_schema
		WHERE type = 'table' AND name <> 'format' AND name NOT GLOB 'sqlite_*' ORDER BY rowid`)
	if from.err != nil {
		return nil, from.err
	}
	copied := map[string]int64{}
	return copied, s.use(ctx, s.writer, func(to *View) error {
		var writes int64
		s.beginWrite(to, func() { to.one("SELECT version FROM ledger", nil, &writes) })
		if writes > 0 {
			return problem.New(problem.Conflict, "the schema %s of that database holds a store already: "+
				"drop it, or name a new one with schema= in the URL", s.dialect.(*postgres).schema)
		}
		for _, table := range tables {
			// A migration may have put a first row there.
			if to.exec(`DELETE FROM "` + table + `"`); to.err == nil {
				copied[table], to.err = copyTable(ctx, table, from.session.(*sqliteSession).conn, to.session.(*postgresSession).conn)
			}
		}
		to.exec("COMMIT")
		return nil
	})
}

func copyTable(ctx context.Context, table string, from *sql.Conn, to *pgx.Conn) (int64, error) {
	found, err := from.QueryContext(ctx, `SELECT * FROM "`+table+`"`)
	if err != nil {
		return 0, err
	}
	defer found.Close()
	columns, err := found.ColumnTypes()
	if err != nil {
		return 0, err
	}
	names, values, targets := make([]string, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		names[i], targets[i] = c.Name(), &values[i]
	}
	return to.CopyFrom(ctx, pgx.Identifier{table}, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !found.Next() {
			return nil, found.Err()
		}
		err := found.Scan(targets...)
		for i, value := range values {
			values[i] = asDeclared(value, columns[i].DatabaseTypeName())
		}
		return values, err
	}))
}

// asDeclared gives a value the type of its column, which SQLite does not insist on.
func asDeclared(value any, declared string) any {
	switch value := value.(type) {
	case int64:
		if strings.EqualFold(declared, "BOOLEAN") {
			return value != 0
		}
	case string:
		if strings.EqualFold(declared, "BLOB") {
			return []byte(value)
		}
		return postgresText(value)
	case []byte:
		return append([]byte{}, value...)
	}
	return value
}

func markMoved(path string, to *postgres) error {
	where := fmt.Sprintf("host %s, database %s, schema %s\n", to.config.Host, to.config.Database, to.schema)
	if err := errors.Join(os.WriteFile(path+movedSuffix, []byte(where), 0o600), syncPath(filepath.Dir(path))); err != nil {
		return fmt.Errorf("the store was copied, but %s could not be marked as moved, so do not use it again: %w", path, err)
	}
	return nil
}

func checkNotMoved(path string) error {
	if where, err := os.ReadFile(path + movedSuffix); err == nil {
		return problem.New(problem.Invalid, "this store has moved to PostgreSQL (%s): give its URL as --database or ECLUSE_DATABASE. "+
			"To go back to the store as it was then, delete %s", strings.TrimSpace(string(where)), path+movedSuffix)
	}
	return nil
}
