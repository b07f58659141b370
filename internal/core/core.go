// Package core assembles what the binary and the Go library have in common: a
// store, its engine with the observers that every process needs, and the
// services over them. Whatever needs no project file is wired here.
package core

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/ecluse/ecluse/internal/archive"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/alert"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
)

// Core is an open store at work.
type Core struct {
	*local.Service
	*schedule.Scheduler
	Engine *engine.Engine

	logger         *slog.Logger
	figures        *figures.Recorder
	keeper         archive.Keeper
	background     sync.WaitGroup
	lifetime       context.Context
	stopBackground context.CancelFunc
}

// Retention says where finished work goes, and when. With no folder, it stays in the store.
type Retention struct {
	Folder string
	// Keep is asked once the core serves, by project.
	Keep func() map[string]time.Duration
}

// Open opens a database and starts its engine.
func Open(ctx context.Context, database string, catalog local.Catalog, retention Retention, options engine.Options) (*Core, error) {
	if retention.Folder != "" {
		var err error
		if retention.Folder, err = filepath.Abs(retention.Folder); err != nil {
			return nil, err
		}
	}
	s, err := store.Open(ctx, database)
	if err != nil {
		return nil, err
	}
	recorder := &figures.Recorder{}
	options.Observers = append([]engine.Observer{alert.Observer{}, schedule.Observer{Now: time.Now}, recorder}, options.Observers...)
	e, err := engine.Open(ctx, s, options)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	c := &Core{
		Service: local.New(e, catalog), Scheduler: schedule.New(e, catalog, schedule.Options{Logger: options.Logger}), Engine: e,
		logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)), figures: recorder,
	}
	c.keeper = archive.Keeper{Folder: retention.Folder, Store: s, Engine: e, Keep: retention.Keep, Logger: c.logger}
	c.ReadArchive(c.keeper.Archive)
	recorder.Start(e)
	c.lifetime, c.stopBackground = context.WithCancel(context.WithoutCancel(ctx))
	return c, nil
}

// Serve starts what a long-lived process does by itself.
func (c *Core) Serve() {
	c.Go(c.Fire)
	if c.keeper.Folder != "" {
		c.Go(c.keeper.Run)
	}
}

// Go runs a task in the background. Its context ends at Close, which waits for it.
func (c *Core) Go(task func(ctx context.Context)) { c.background.Go(func() { task(c.lifetime) }) }

// Healthy returns why the store cannot be written, or nil.
func (c *Core) Healthy() error { return c.Engine.Healthy() }

// Close starts nothing more, and lets attempts finish until ctx ends. It then
// stops them, and leaves their jobs queued.
func (c *Core) Close(ctx context.Context) error {
	c.stopBackground()
	c.background.Wait()
	err := c.Engine.Close(ctx)
	if err := c.figures.Close(ctx); err != nil {
		c.logger.Warn("the last figures were not stored", "error", err)
	}
	return errors.Join(err, c.Engine.Store().Close())
}
