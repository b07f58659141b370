// Package embedded is the engine inside a Go program: one project, whose hooks
// and queues are declared one by one in code.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/core"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
)

// Config is ecluse.Config, with its defaults filled in.
type Config struct {
	Database string
	Project  string
	Logger   *slog.Logger
	Keep     time.Duration
	Archive  string
}

func (c Config) retention() core.Retention {
	if c.Archive == "" && store.IsFile(c.Database) {
		c.Archive = c.Database + "-archive"
	}
	keeps := map[string]time.Duration{c.Project: cmp.Or(c.Keep, job.DefaultKeep)}
	return core.Retention{Folder: c.Archive, Keep: func() map[string]time.Duration { return keeps }}
}

// Engine is what an ecluse.Engine stands on.
type Engine struct {
	project string
	service *Service
	// hooks is replaced whole, under declaring.
	hooks           atomic.Pointer[map[string]Hook]
	declaring       sync.Mutex
	defaultDeclared bool
}

// Hidden holds an engine, and adds no exported name to the public type that embeds it.
type Hidden struct{ engine *Engine }

// Hide wraps an engine.
func Hide(e *Engine) Hidden { return Hidden{e} }

// Behind returns the engine of a value that embeds Hidden.
func Behind(public interface{ reveal() *Engine }) *Engine { return public.reveal() }

func (h Hidden) reveal() *Engine { return h.engine }

// Hook is a hook as a program declares it. Its Queue is a name within the project, or empty.
type Hook struct {
	engine.Hook
	Schedule *calendar.Spec
}

// Open opens a store and serves it.
func Open(ctx context.Context, config Config) (*Engine, error) {
	if config.Database == "" {
		return nil, problem.New(problem.Invalid, "set Database to the path of a SQLite file or a postgres:// URL")
	}
	if err := job.CheckName(config.Project); err != nil {
		return nil, err
	}
	if config.Keep < 0 {
		return nil, problem.New(problem.Invalid, "Keep cannot be negative: leave it zero for 30 days")
	}
	e := &Engine{project: config.Project}
	e.hooks.Store(&map[string]Hook{})
	e.service = &Service{owner: e}
	var err error
	e.service.Core, err = core.Open(ctx, config.Database, e.service, config.retention(), engine.Options{Scope: engine.AllWork, Logger: config.Logger})
	if err != nil {
		return nil, err
	}
	e.service.Serve()
	return e, nil
}

// Project is the name of the program's project.
func (e *Engine) Project() string { return e.project }

// Service is all that can be done with the engine.
func (e *Engine) Service() *Service { return e.service }

// Close is core.Core's.
func (e *Engine) Close(ctx context.Context) error { return e.service.Close(ctx) }

// DeclareQueue stores a queue's limits.
func (e *Engine) DeclareQueue(ctx context.Context, name string, limits gate.Limits) error {
	if err := errors.Join(job.CheckName(name), limits.Check()); err != nil {
		return err
	}
	e.declaring.Lock()
	defer e.declaring.Unlock()
	err := e.service.Engine.Declare(ctx, engine.Project{
		Name: e.project, Partial: true, Queues: map[string]engine.Queue{name: {Limits: limits}},
	})
	e.defaultDeclared = e.defaultDeclared || err == nil && name == job.DefaultQueue
	return err
}

// DeclareHook stores a hook and its schedule, or the lack of one.
func (e *Engine) DeclareHook(ctx context.Context, name string, hook Hook) error {
	if err := errors.Join(job.CheckName(name), backoff.Check(hook.Retry)); err != nil {
		return err
	}
	if hook.Timeout < 0 {
		return problem.New(problem.Invalid, "a timeout cannot be negative")
	}
	e.declaring.Lock()
	defer e.declaring.Unlock()
	hooks := maps.Clone(*e.hooks.Load())
	if hooks[name].Action != nil {
		return problem.New(problem.Conflict, "the hook %q already has a handler", name)
	}
	project := engine.Project{Name: e.project, Partial: true}
	if hook.InheritQueue = hook.Queue == ""; hook.InheritQueue {
		hook.Queue = job.DefaultQueue
		if !e.defaultDeclared {
			project.Queues = map[string]engine.Queue{job.DefaultQueue: {Limits: job.DefaultLimits()}}
		}
	}
	hook.Queue = store.Qualify(e.project, hook.Queue)
	project.Hooks = map[string]engine.Hook{name: hook.Hook}
	schedules := schedule.Project{Name: e.project, Timezone: time.UTC.String(), Only: name}
	if hook.Schedule != nil {
		schedules.Schedules = map[string]schedule.Definition{name: {Spec: *hook.Schedule}}
	}
	err := e.service.Engine.Do(ctx, func(tx *engine.Tx) error {
		tx.Declare(project)
		return e.service.Declare(tx, schedules)
	})
	if err == nil {
		hooks[name] = hook
		e.hooks.Store(&hooks)
	}
	return err
}

// WaitBatch returns a batch once it has ended.
func (e *Engine) WaitBatch(ctx context.Context, id job.BatchID) (job.Batch, error) {
	err := e.service.Engine.Await(ctx, func(v *store.View) (bool, error) {
		row := v.BatchRow(id)
		return row.ID == 0 || row.State != "", nil
	})
	if err != nil {
		return job.Batch{}, err
	}
	return e.service.Batch(ctx, id)
}
