// Package ecluse runs Go functions through durable queues that never exceed a
// limit, retry what deserves it, and survive a crash.
//
// [Open] a store, declare a [Queue] for each provider, and register functions
// with [Engine.Handle]. Each gives a [Hook], which takes typed inputs and gives typed
// results. A handler steers its retries with the errors of package retry.
//
// For limits without a store, see package limit. To mount the API and the
// console, see package server.
package ecluse

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/ecluse/ecluse/internal/embedded"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/limit"
)

// Engine runs the jobs of the hooks that are registered with it, beside any
// other programs and servers on the same store. It is safe for concurrent use.
type Engine struct{ hidden }

type hidden = embedded.Hidden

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
	if err != nil {
		return nil, err
	}
	return &Engine{embedded.Hide(opened)}, nil
}

func (e *Engine) inner() *embedded.Engine { return embedded.Behind(e) }

// Close starts nothing more, and lets handlers finish until ctx ends. It then
// cancels their contexts, and their jobs run again at the next start.
func (e *Engine) Close(ctx context.Context) error { return e.inner().Close(ctx) }

// Queue is the limits that protect one provider.
type Queue struct{ name string }

// Queue declares a queue, or changes its limits. They hold over every process on the store.
func (e *Engine) Queue(ctx context.Context, name string, limits limit.Limits) (*Queue, error) {
	if err := e.inner().DeclareQueue(ctx, name, gate.LimitsOf(limits)); err != nil {
		return nil, err
	}
	return &Queue{name: name}, nil
}
