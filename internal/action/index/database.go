package index

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/model"
)

// dialect is what differs between SQLite and PostgreSQL.
type dialect interface {
	// exists reports whether the index has been created, and creates nothing.
	exists(ctx context.Context, conn *sql.Conn) (bool, error)
	// tryLock takes the index until close, or the death of this process.
	tryLock(ctx context.Context, conn *sql.Conn) (bool, error)
	// prepare comes before the tables are created.
	prepare(w *writer)
	// fixLength is told the vectors' length, while there are none.
	fixLength(w *writer, length int)
	// spell fills in the words in braces, and the placeholders.
	spell(statement string) string
	vector(v model.Vector) any
	// judge gives one of the database's errors its verdict.
	judge(err error) error
	close()
}

// database is one connection to an index. Its statements are written once, with
// ? for a value and braces around what the dialect spells.
type database struct {
	dialect dialect
	name    string
	pool    *sql.DB
	conn    *sql.Conn
}

var braced = regexp.MustCompile(`\{\w+\}`)

// fill spells each word in braces. One that is not listed names a table or an index.
func fill(statement, prefix string, words map[string]string) string {
	return braced.ReplaceAllStringFunc(statement, func(word string) string {
		return cmp.Or(words[word], prefix+strings.Trim(word, "{}"))
	})
}

func (a *Action) file() string { return cmp.Or(a.spec.File, a.options.DefaultFile) }

func (a *Action) open(ctx context.Context) (d *database, err error) {
	if a.spec.Postgres != "" {
		d, err = openPostgres(a.spec.Postgres, a.spec.Table)
	} else {
		d, err = openSQLite(a.file())
	}
	if err != nil {
		return nil, err
	}
	if d.conn, err = d.pool.Conn(ctx); err != nil {
		_ = d.pool.Close() // It has no connection.
		return nil, d.explain(err)
	}
	return d, nil
}

func (d *database) close() {
	// All that matters has been committed.
	_ = d.conn.Close()
	_ = d.pool.Close()
	d.dialect.close()
}

func (d *database) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the index in %s: %w", d.name, d.dialect.judge(err))
}

const lockPoll = 50 * time.Millisecond

// lock calls onWait once, if another job holds the index.
func (d *database) lock(ctx context.Context, onWait func()) error {
	for tries := 0; ; tries++ {
		if locked, err := d.dialect.tryLock(ctx, d.conn); locked || err != nil {
			return d.explain(err)
		}
		if tries == 0 {
			onWait()
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// query reads every row into the fields of a T.
func (d *database) query[T any](ctx context.Context, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := d.conn.QueryContext(ctx, d.dialect.spell(statement), args...)
	if err != nil {
		return nil, d.explain(err)
	}
	defer rows.Close()
	var found []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, d.explain(err)
		}
		found = append(found, row)
	}
	return found, d.explain(rows.Err())
}

// writer is a transaction. Its first failure sticks, and undoes the whole.
type writer struct {
	ctx     context.Context
	dialect dialect
	tx      *sql.Tx
	err     error
}

// write keeps the connection, and so the lock, even if ctx ends between two statements.
func (d *database) write(ctx context.Context, work func(*writer)) error {
	tx, err := d.conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return d.explain(err)
	}
	w := &writer{ctx: ctx, dialect: d.dialect, tx: tx}
	if work(w); w.err != nil {
		_ = tx.Rollback() // The first error is the one to tell.
		return d.explain(w.err)
	}
	return d.explain(tx.Commit())
}

func (w *writer) exec(statement string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.ExecContext(w.ctx, w.dialect.spell(statement), args...)
	}
}

// valuesPerStatement spares round trips, and stays where SQLite's driver binds quickly.
const valuesPerStatement = 240

// execAll runs a statement whose %s takes a list of rows, each of width values.
func (w *writer) execAll(statement string, width int, values []any) {
	row := ",(?" + strings.Repeat(",?", width-1) + ")"
	for part := range slices.Chunk(values, valuesPerStatement/width*width) {
		w.exec(fmt.Sprintf(statement, strings.Repeat(row, len(part)/width)[1:]), part...)
	}
}
