package main

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/ecluse/ecluse/internal/must"
)

const riverWorkers = 2000

type riverArgs struct{ Payload string }

func (riverArgs) Kind() string { return "job" }

type riverQueue[Tx any] struct {
	ctx    context.Context
	client *river.Client[Tx]
	handle func() error
	// count runs a query of one number.
	count func(query string) int
	drop  func()
}

func openRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], workers int) *riverQueue[Tx] {
	quiet := slog.New(slog.DiscardHandler)
	must.Get(must.Get(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	q, registry := &riverQueue[Tx]{ctx: ctx}, river.NewWorkers()
	river.AddWorker(registry, river.WorkFunc(func(context.Context, *river.Job[riverArgs]) error { return q.handle() }))
	q.client = must.Get(river.NewClient(driver, &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}}, Workers: registry, Logger: quiet,
		FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond, MaxAttempts: 3, RetryPolicy: doubling{},
	}))
	return q
}

// doubling is Écluse's default backoff.
type doubling struct{}

func (doubling) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(backoff(job.Attempt - 1))
}

func backoff(retry int) time.Duration { return min(time.Second<<min(retry, 4), 10*time.Second) }

func (l *lab) riverOnSQLite() *riverQueue[*sql.Tx] {
	db := must.Get(sql.Open("sqlite", filepath.Join(l.folder(), "river.db")+
		"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=busy_timeout(30000)&_txlock=immediate"))
	db.SetMaxOpenConns(1)
	q := openRiver(l.ctx, riversqlite.New(db), riverWorkers)
	q.count = func(query string) (n int) { must.Do(db.QueryRow(query).Scan(&n)); return n }
	q.drop = func() { must.Do(db.Close()) }
	return q
}

func (l *lab) riverOnPostgres(workers int) *riverQueue[pgx.Tx] {
	schema := fmt.Sprint("river_", l.serial.Add(1))
	must.Do(l.postgres().Exec("CREATE SCHEMA " + schema))
	config := must.Get(pgxpool.ParseConfig(l.postgres().URL))
	config.MaxConns, config.ConnConfig.RuntimeParams["search_path"] = 32, schema
	pool := must.Get(pgxpool.NewWithConfig(l.ctx, config))
	q := openRiver(l.ctx, riverpgxv5.New(pool), workers)
	q.count = func(query string) (n int) { must.Do(pool.QueryRow(l.ctx, query).Scan(&n)); return n }
	q.drop = func() {
		pool.Close()
		must.Do(l.postgres().Exec("DROP SCHEMA " + schema + " CASCADE"))
	}
	return q
}

func (q *riverQueue[Tx]) submit(payload string) {
	must.Get(q.client.Insert(q.ctx, riverArgs{payload}, nil))
}

func (q *riverQueue[Tx]) submitBulk(payload string, count int) {
	for some := range slices.Chunk(slices.Repeat([]river.InsertManyParams{{Args: riverArgs{payload}}}, count), 10_000) {
		must.Get(q.client.InsertManyFast(q.ctx, some))
	}
}

func (q *riverQueue[Tx]) work(handle func() error) {
	q.handle = handle
	must.Do(q.client.Start(q.ctx))
}

func (q *riverQueue[Tx]) finished() bool {
	return q.count(`SELECT count(*) FROM (SELECT 1 FROM river_job
		WHERE state IN ('available', 'running', 'retryable', 'scheduled') LIMIT 1) AS open`) == 0
}

func (q *riverQueue[Tx]) close() {
	must.Do(q.client.Stop(q.ctx))
	q.drop()
}
