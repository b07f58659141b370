package store

import (
	"context"
	_ "embed"
	"fmt"
	"hash/crc32"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ecluse/ecluse/internal/problem"
)

// lockClass sets the writer's lock apart from other programs' advisory locks. It spells "eclu".
const lockClass = 0x65636c75

//go:embed postgres_tuning.sql
var postgresTuning string

// postgres keeps a store in one schema. The writer's lock is an advisory one:
// unlike a row's, it is there before the first migration, is handed on in
// order, writes nothing, and shows who holds it.
type postgres struct {
	config *pgx.ConnConfig
	schema string
	lease  time.Duration
	// node is this process's, once it attends.
	node atomic.Int64
	// litter counts the rows deleted or replaced here since the last vacuum.
	litter atomic.Int64
}

func openPostgres(ctx context.Context, database string) (*Store, error) {
	d, err := parsePostgres(database)
	if err != nil {
		return nil, err
	}
	if err := d.createSchema(ctx); err != nil {
		return nil, d.explain(err)
	}
	s, err := open(ctx, d)
	return s, d.explain(err)
}

func (d *postgres) createSchema(ctx context.Context) error {
	s, err := d.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	v := &View{ctx: ctx, session: s}
	var encoding string
	d.beginWrite(v, func() { v.one("SELECT current_setting('server_encoding')", nil, &encoding) })
	if v.err == nil && encoding != "UTF8" && encoding != "SQL_ASCII" {
		return problem.New(problem.Invalid, "the database's encoding is %s: create one with ENCODING 'UTF8'", encoding)
	}
	// IF NOT EXISTS would ask for a privilege that the owner of the schema does not need.
	if !v.one("SELECT 1 FROM pg_namespace WHERE nspname = ?", []any{d.schema}, new(int)) {
		v.script("CREATE SCHEMA " + d.quotedSchema())
	}
	v.exec("COMMIT")
	return v.err
}

func (d *postgres) quotedSchema() string { return `"` + d.schema + `"` }

// dial connects. Every statement is written for one index, so the planner is
// left no other way, and each plan is made once.
func (d *postgres) dial(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, d.config)
	if err != nil {
		return nil, err
	}
	_, err = conn.Exec(ctx, `SET search_path = `+d.quotedSchema()+`;
		SET plan_cache_mode = force_generic_plan; SET jit = off; SET max_parallel_workers_per_gather = 0;
		SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_material = off;
		SET enable_hashjoin = off; SET enable_mergejoin = off; SET random_page_cost = 1.1;
		SET lock_timeout = 0; SET idle_in_transaction_session_timeout = '1min';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`)
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	return conn, nil
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	conn.Close(ctx)
}

func (*postgres) close() error { return nil }

func (*postgres) tune(v *View) { v.script(postgresTuning) }

func (*postgres) beginRead(v *View) { v.send("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") }

// stall is how long the holder of the writer's lock may be silent.
func (d *postgres) stall() time.Duration { return max(d.lease/6, 2*time.Second) }

func (d *postgres) lockKey() int64 { return int64(crc32.ChecksumIEEE([]byte(d.schema)) >> 1) }

// beginWrite reads at READ COMMITTED, so that each statement sees the last holder's work.
func (d *postgres) beginWrite(v *View, first func()) (wall time.Time) {
	defer d.evictStalled()()
	v.send("BEGIN ISOLATION LEVEL READ COMMITTED")
	v.session.(*postgresSession).queue(statement{
		query: `SELECT clock_timestamp(), set_config('idle_in_transaction_session_timeout', ?, true)
			FROM pg_advisory_xact_lock(CAST(? AS int), CAST(? AS int))`,
		args:    []any{strconv.FormatInt(d.stall().Milliseconds(), 10), lockClass, d.lockKey()},
		targets: []any{&wall, nil}, next: func() bool { return true },
	})
	first()
	return wall
}

// evictStalled ends, until stop is called, a session that sits on the writer's
// lock. The server's own timeout misses one that froze in the middle of a message.
func (d *postgres) evictStalled() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(d.stall(), func() {
		d.keepConnected(ctx, func(conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
				WHERE locktype = 'advisory' AND classid = $1 AND objid = $2 AND objsubid = 2 AND granted
				AND datname = current_database() AND wait_event_type = 'Client' AND state_change < now() - $3::interval`,
				lockClass, d.lockKey(), d.stall())
			return err
		})
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

func (d *postgres) hint(v *View) {
	v.send("SELECT pg_notify(?, ?)", d.schema, fmt.Sprint(d.node.Load()))
}

func (d *postgres) Lease() time.Duration { return d.lease }

func (*postgres) Gone(NodeID) bool { return false }
