// Package app puts the product together in one process: project files, their
// actions and triggers, the engine and its store.
package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/action/command"
	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/core"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gateway"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/push"
)

// Options say what to open.
type Options struct {
	// Configs are project files, or folders of them.
	Configs []string
	// Data is the data folder. The default is beside the first project file.
	Data string
	// Database is a PostgreSQL URL or a SQLite file. The default is in the data folder.
	Database  string
	LookupEnv func(string) (string, bool)
	Logger    *slog.Logger
	// Serve runs all work, fires triggers and follows edits of the files. Idle
	// runs nothing. With neither, the app runs the work that it is given.
	Serve, Idle bool
	Observers   []engine.Observer
}

// App implements service.Service over project files.
type App struct {
	*core.Core
	options Options
	dir     datadir.Dir
	store   *store.Store
	engine  *engine.Engine
	warden  *command.Warden
	client  *httpcall.Client
	// pushes is nil except in a server.
	pushes *push.Watcher
	// jobGateway serves the gateway to this process's own attempts.
	jobGateway *gateway.Loopback
	// ownKey opens the gateway to a search. It never leaves this process.
	ownKey string
	// openedAt is on the store's clock.
	openedAt time.Time
	// loaded is replaced whole when the files change.
	loaded atomic.Pointer[catalog]
	// handled is the fingerprint of the files that were last taken or refused.
	handled atomic.Pointer[string]
}

var _ service.Service = (*App)(nil)

// Open loads the project files and starts the engine.
func Open(ctx context.Context, options Options) (*App, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	a := &App{options: options, client: httpcall.NewClient(), ownKey: rand.Text()}
	a.handled.Store(new(fingerprint(options.Configs)))
	loaded, err := a.read()
	if err != nil {
		return nil, err
	}
	if a.dir, err = datadir.Open(cmp.Or(options.Data, datadir.Default(loaded.projects[0].File))); err != nil {
		return nil, err
	}
	a.warden = command.OpenWarden(a.dir.Join("processes"))
	retention := core.Retention{Folder: a.dir.Join("archive"), Keep: a.keeps}
	a.Core, err = core.Open(ctx, cmp.Or(options.Database, a.dir.Join(storeFile)), a, retention, engine.Options{
		Scope: a.scope(), Logger: options.Logger, Observers: options.Observers, BeforeRecovery: a.warden.Sweep,
	})
	if err != nil {
		return nil, err
	}
	a.engine, a.store = a.Engine, a.Engine.Store()
	a.jobGateway = gateway.NewLoopback(a.Gateway(nil), options.Logger)
	a.openedAt = a.store.Now()
	if err := a.declare(ctx, loaded); err != nil {
		return nil, errors.Join(err, a.Close(ctx))
	}
	if options.Serve {
		a.watchRepos(ctx)
		a.Go(a.followEdits)
		a.Serve()
	}
	return a, nil
}

func (a *App) scope() engine.Scope {
	switch {
	case a.options.Serve:
		return engine.AllWork
	case a.options.Idle:
		return engine.NoWork
	default:
		return engine.OwnWork
	}
}

// Close starts nothing more, and lets attempts finish until ctx ends. It then
// stops them, and leaves their jobs queued.
func (a *App) Close(ctx context.Context) error {
	if a.scope() == engine.OwnWork {
		a.sendNotices(ctx)
	}
	return errors.Join(a.Core.Close(ctx), a.jobGateway.Close(), a.warden.Close())
}
