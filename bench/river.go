package main

import (
	"cmp"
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
	names  []string
	handle func() error
	// count runs a query of one number.
	count func(query string) int
	drop  func()
}

func openRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], shape layout) *riverQueue[Tx] {
	quiet := slog.New(slog.DiscardHandler)
	must.Get(must.Get(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	q, registry := &riverQueue[Tx]{ctx: ctx, names: shape.names()}, river.NewWorkers()
	river.AddWorker(registry, river.WorkFunc(func(context.Context, *river.Job[riverArgs]) error { return q.handle() }))
	config := &river.Config{
		Queues: map[string]river.QueueConfig{}, Workers: registry, Logger: quiet,
		FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond, MaxAttempts: 3, RetryPolicy: retryAfter(backoff),
	}
	if shape.Workers > 0 {
		config.FetchCooldown = river.FetchCooldownMin // It bounds the rate of a few workers.
	}
	if shape.Eager {
		config.MaxAttempts, config.RetryPolicy = eagerAttempts, retryAfter(func(int) time.Duration { return eagerDelay })
	}
	for _, name := range q.names {
		config.Queues[name] = river.QueueConfig{MaxWorkers: cmp.Or(shape.Workers, riverWorkers)}
	}
	q.client = must.Get(river.NewClient(driver, config))
	return q
}

type retryAfter func(retry int) time.Duration

func (wait retryAfter) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(wait(job.Attempt - 1))
}

// backoff is Écluse's default.
func backoff(retry int) time.Duration { return min(time.Second<<min(retry, 4), 10*time.Second) }

func (l *lab) riverOnSQLite(shape layout) *riverQueue[*sql.Tx] {
	db := must.Get(sql.Open("sqlite", filepath.Join(l.folder(), "river.db")+
		"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=busy_timeout(30000)&_txlock=immediate"))
	db.SetMaxOpenConns(1)
	q := openRiver(l.ctx, riversqlite.New(db), shape)
	q.count = func(query string) (n int) { must.Do(db.QueryRow(query).Scan(&n)); return n }
	q.drop = func() { must.Do(db.Close()) }
	return q
}

func (l *lab) riverOnPostgres(shape layout) *riverQueue[pgx.Tx] {
	schema := fmt.Sprint("river_", l.serial.Add(1))
	must.Do(l.postgres().Exec("CREATE SCHEMA " + schema))
	config := must.Get(pgxpool.ParseConfig(l.postgres().URL))
	config.MaxConns, config.ConnConfig.RuntimeParams["search_path"] = 32, schema
	pool := must.Get(pgxpool.NewWithConfig(l.ctx, config))
	q := openRiver(l.ctx, riverpgxv5.New(pool), shape)
	q.count = func(query string) (n int) { must.Do(pool.QueryRow(l.ctx, query).Scan(&n)); return n }
	q.drop = func() {
		pool.Close()
		must.Do(l.postgres().Exec("DROP SCHEMA " + schema + " CASCADE"))
	}
	return q
}

func (q *riverQueue[Tx]) submit(payload string) {
	must.Get(q.client.Insert(q.ctx, riverArgs{payload}, &river.InsertOpts{Queue: q.names[0]}))
}

func (q *riverQueue[Tx]) submitBulk(payload string, count int) {
	var each []river.InsertManyParams
	for _, name := range q.names {
		each = append(each, river.InsertManyParams{Args: riverArgs{payload}, InsertOpts: &river.InsertOpts{Queue: name}})
	}
	for some := range slices.Chunk(slices.Repeat(each, count/len(each)), 10_000) {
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
