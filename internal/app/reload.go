package app

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
)

const (
	editInterval = 500 * time.Millisecond
	// editPatience bounds the wait for files that never stand still.
	editPatience = 10 * editInterval
)

// followEdits reloads the files once they have changed and then stood still for
// an interval, so that one which is half written is not taken for the whole.
func (a *App) followEdits(ctx context.Context) {
	ticker := time.NewTicker(editInterval)
	defer ticker.Stop()
	for last := *a.handled.Load(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := fingerprint(a.options.Configs)
		if now == last && now != *a.handled.Load() && a.reload(ctx) {
			a.handled.Store(&now)
		}
		last = now
	}
}

// latest is the catalog once any edit that is already saved has been taken or
// refused, so that whoever saves a hook and tries it at once gets the new one.
func (a *App) latest(ctx context.Context) *catalog {
	ctx, cancel := context.WithTimeout(ctx, editPatience)
	defer cancel()
	for a.options.Serve && ctx.Err() == nil && fingerprint(a.options.Configs) != *a.handled.Load() {
		select {
		case <-ctx.Done():
		case <-time.After(editInterval / 10):
		}
	}
	return a.loaded.Load()
}

// reload reports whether the files have been dealt with: taken, or refused for good.
func (a *App) reload(ctx context.Context) bool {
	next, err := a.read()
	if err == nil {
		err = a.declare(ctx, next)
	}
	switch {
	case err == nil:
		a.rewatchRepos()
		a.options.Logger.Info("reloaded the project files")
	case problem.KindOf(err) == problem.Unavailable || ctx.Err() != nil:
		return false
	default:
		a.options.Logger.Error("an edit was refused, and the last good files stay in force", "error", err)
		kept := *a.loaded.Load()
		kept.refused = true
		a.loaded.Store(&kept)
	}
	return true
}

// fingerprint changes when a project file is written, added or removed.
func fingerprint(configs []string) string {
	files, err := config.Find(configs)
	if err != nil {
		return err.Error()
	}
	var stamps strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&stamps, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps.String()
}
