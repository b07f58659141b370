package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/retry"
)

const connectTimeout = 30 * time.Second

// postgres holds its lock in the session that writes, so a job that has lost the lock cannot write.
type postgres struct{ prefix string }

func openPostgres(address, table string) (*database, error) {
	settings, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("pgvector is not a valid address: write postgres://USER:PASSWORD@HOST/DATABASE, with odd characters percent-encoded")
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, connectTimeout)
	// Most statements differ in their number of rows, so preparing them would gain nothing.
	settings.DefaultQueryExecMode = pgx.QueryExecModeExec
	return &database{dialect: postgres{table + "_"}, name: "PostgreSQL (" + table + "_*)", pool: stdlib.OpenDB(*settings)}, nil
}

func (p postgres) exists(ctx context.Context, conn *sql.Conn) (found bool, err error) {
	err = conn.QueryRowContext(ctx, "SELECT to_regclass($1) IS NOT NULL", p.prefix+"about").Scan(&found)
	return found, err
}

// tryLock has the server probe the connection, so that a machine that vanishes frees the lock within a minute.
func (p postgres) tryLock(ctx context.Context, conn *sql.Conn) (locked bool, err error) {
	err = conn.QueryRowContext(ctx, "SELECT pg_try_advisory_lock(hashtextextended($1, 0))", "ecluse index "+p.prefix).Scan(&locked)
	if locked {
		_, err = conn.ExecContext(ctx, "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3")
	}
	return locked, err
}

func (postgres) prepare(w *writer) {
	// IF NOT EXISTS alone fails when two new indexes start together.
	w.exec("SELECT pg_advisory_xact_lock(hashtextextended('ecluse extension', 0))")
	if w.exec("CREATE EXTENSION IF NOT EXISTS vector"); w.err != nil {
		w.err = fmt.Errorf("%w; install pgvector on the server, and run CREATE EXTENSION vector as a superuser", w.err)
	}
}

// fixLength gives the column the type that pgvector's own indexes need.
func (postgres) fixLength(w *writer, length int) {
	w.exec(fmt.Sprintf("ALTER TABLE {vectors} ALTER embedding TYPE vector(%d)", length))
}

func (p postgres) spell(statement string) string {
	var spelt strings.Builder
	for i, part := range strings.Split(fill(statement, p.prefix, map[string]string{"{vector}": "vector", "{distance}": "embedding <=> ?"}), "?") {
		if i > 0 {
			spelt.WriteString("$" + strconv.Itoa(i))
		}
		spelt.WriteString(part)
	}
	return spelt.String()
}

func (postgres) vector(v model.Vector) any {
	text := []byte{'['}
	for i := range v.Len() {
		text = append(strconv.AppendFloat(text, float64(v.At(i)), 'g', -1, 32), ',')
	}
	return string(text[:len(text)-1]) + "]"
}

// judge takes for passing whatever the server did not say itself, and its errors
// of connection, conflict, resources and shutdown.
func (postgres) judge(err error) error {
	if fault, said := errors.AsType[*pgconn.PgError](err); said && !slices.Contains([]string{"08", "40", "53", "57"}, fault.Code[:2]) {
		return retry.Permanent(err)
	}
	return retry.Transient(err)
}

func (postgres) close() {}
