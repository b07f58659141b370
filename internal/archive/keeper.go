package archive

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/store"
)

// Keeper moves what has expired into an archive. Any number may work on one store.
type Keeper struct {
	Archive
	Engine *engine.Engine
	// Keep says how long each project's finished work stays. Other projects are left alone.
	Keep   func() map[string]time.Duration
	Logger *slog.Logger
}

// Run sweeps until ctx ends: at once, and then thirty times in the shortest
// keep, but between once a second and once an hour.
func (k Keeper) Run(ctx context.Context) {
	var swept time.Time
	for ticks := time.Tick(time.Second); ; {
		interval := time.Hour
		for _, keep := range k.Keep() {
			interval = min(interval, keep/30)
		}
		if time.Since(swept) >= interval {
			if err := k.Sweep(ctx); err != nil && ctx.Err() == nil {
				k.Logger.Error("finished jobs stay in the store until they can be archived", "folder", k.Folder, "error", err)
			}
			swept = time.Now()
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// Sweep finishes what a crash interrupted, then archives all that has expired.
// It leaves a folder to another keeper that is at work in it.
func (k Keeper) Sweep(ctx context.Context) error {
	expiries := k.expiries()
	if needed, err := k.needed(ctx, expiries); err != nil || !needed {
		return err
	}
	if err := makeFolder(filepath.Join(k.Folder, pendingFolder)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(k.Folder, ".lock"))
	defer lock.Close()
	if locked, err := lock.TryLock(); err != nil || !locked {
		return err
	}
	if err := k.settle(ctx); err != nil {
		return err
	}
	// One project's trouble does not hold up the others.
	var failures []error
	for _, e := range expiries {
		failures = append(failures, k.drain(ctx, e))
	}
	return errors.Join(append(failures, k.settle(ctx))...)
}

// expiries ends with that of the audit entries of no project, which stay as long as any project's.
func (k Keeper) expiries() (all []store.Expiry) {
	keeps, now := k.Keep(), k.Store.Now()
	if len(keeps) == 0 {
		return nil
	}
	for _, project := range slices.Sorted(maps.Keys(keeps)) {
		all = append(all, store.Expiry{Project: project, Cutoff: now.Add(-keeps[project])})
	}
	return append(all, store.Expiry{Cutoff: now.Add(-slices.Max(slices.Collect(maps.Values(keeps))))})
}

// needed spares an idle server any write, and a young one the folder.
func (k Keeper) needed(ctx context.Context, expiries []store.Expiry) (bool, error) {
	if pending, _ := os.ReadDir(filepath.Join(k.Folder, pendingFolder)); len(pending) > 0 {
		return true, nil
	}
	return k.Store.Get(ctx, func(v *store.View) bool {
		return len(v.Archivals()) > 0 || slices.ContainsFunc(expiries, func(e store.Expiry) bool {
			return slices.ContainsFunc(allContents(), func(c contents) bool { return c.find(v, e) != nil })
		})
	})
}

// drain takes the kinds in turn, since a batch can go only once its jobs have.
func (k Keeper) drain(ctx context.Context, e store.Expiry) error {
	for progress := true; progress; {
		progress = false
		for _, c := range allContents() {
			moved, err := k.move(ctx, c, e)
			if err != nil {
				return err
			}
			progress = progress || moved
		}
	}
	return nil
}
