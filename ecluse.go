// Package ecluse runs Go functions through durable queues that never exceed a
// limit, retry what deserves it, and survive a crash.
//
// [Open] a store, declare a [Queue] for each provider, and register functions
// with [Handle]. Each gives a [Hook], which takes typed inputs and gives typed
// results. A handler steers its retries with the errors of package retry.
//
// For limits without a store, see package limit. To mount the API and the
// console, see package server.
package ecluse

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/embedded"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/limit"
)

// Engine runs the jobs of the hooks that are registered with it, beside any
// other programs and servers on the same store. It is safe for concurrent use.
type Engine embedded.Engine

// Config is how to open an engine. Only Database is required.
type Config struct {
	// Database is the path of a SQLite file, or a postgres:// URL.
	Database string
	// Project keeps this program's hooks and queues apart from others in the
	// store. The default is "main".
	Project string
	// Logger hears of trouble with the store. The default is slog.Default().
	Logger *slog.Logger
	// Keep is how long finished jobs stay in the store before they move to the
	// folder Archive. The defaults are 30 days, and the SQLite file's path with
	// "-archive" added. On PostgreSQL, jobs stay until Archive is set.
	Keep    time.Duration
	Archive string
}

// Open opens or creates a store. Jobs that an earlier run left unfinished carry
// on as soon as their hook is registered.
func Open(ctx context.Context, config Config) (*Engine, error) {
	config.Project, config.Logger = cmp.Or(config.Project, "main"), cmp.Or(config.Logger, slog.Default())
	opened, err := embedded.Open(ctx, embedded.Config(config))
	return (*Engine)(opened), err
}

func (e *Engine) inner() *embedded.Engine { return (*embedded.Engine)(e) }

// Close starts nothing more, and lets handlers finish until ctx ends. It then
// cancels their contexts, and their jobs run again at the next start.
func (e *Engine) Close(ctx context.Context) error { return e.inner().Close(ctx) }

// Queue is the limits that protect one provider.
type Queue struct{ name string }

// Queue declares a queue, or changes its limits. They hold over every process on the store.
func (e *Engine) Queue(ctx context.Context, name string, limits limit.Limits) (*Queue, error) {
	limits.Rates, limits.Budgets = slices.Clone(limits.Rates), slices.Clone(limits.Budgets)
	if err := e.inner().DeclareQueue(ctx, name, gate.Limits(limits)); err != nil {
		return nil, err
	}
	return &Queue{name: name}, nil
}

type (
	// ID names a job. It can be kept as text or JSON.
	ID = job.ID
	// BatchID names a batch.
	BatchID = job.BatchID
	// Status is a job as it stands: its State, Attempts, Percent, Error and more.
	Status = job.Job
	// BatchStatus counts a batch's jobs: Total, Queued, Running, Succeeded, Failed and Cancelled.
	BatchStatus = job.Batch
	// State is where a job stands.
	State = job.State
	// Filter selects jobs by IDs, Hook, States, Batch, Partial, Since and Until.
	Filter = job.Filter
	// Cancellation counts the jobs Removed, Stopping and already Finished.
	Cancellation = job.Cancellation
)

// The states of a job.
const (
	Queued     = job.Queued
	Running    = job.Running
	Cancelling = job.Cancelling
	Succeeded  = job.Succeeded
	Failed     = job.Failed
	Cancelled  = job.Cancelled
)

// Cancel stops the jobs that a filter selects, for good. An empty filter is refused.
func (e *Engine) Cancel(ctx context.Context, filter Filter) (Cancellation, error) {
	return e.inner().Service().Cancel(ctx, e.selection(filter))
}

// Retry queues again the failed jobs that a filter selects, and the cancelled
// ones if it names their ids or that state. It returns how many.
func (e *Engine) Retry(ctx context.Context, filter Filter) (int64, error) {
	revival, err := e.inner().Service().Retry(ctx, e.selection(filter))
	return revival.Retried, err
}

// selection keeps a filter to this project, and leaves an empty one to be refused.
func (e *Engine) selection(filter Filter) service.Selection {
	if !filter.Empty() {
		filter.Project = cmp.Or(filter.Project, e.inner().Project())
	}
	return service.Selection{Filter: filter}
}

// Jobs lists the newest jobs that a filter selects, up to a limit of at most 1,000.
func (e *Engine) Jobs(ctx context.Context, filter Filter, limit int) ([]Status, error) {
	filter.Project = cmp.Or(filter.Project, e.inner().Project())
	page, err := e.inner().Service().Jobs(ctx, filter, service.Page{Limit: limit})
	return page.Items, err
}
