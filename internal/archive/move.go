package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/store"
)

// chunk is a pending file, and the rows of which it is a copy.
type chunk struct {
	file
	ids []int64
}

// move archives one chunk, and reports whether there was one to be had. What it
// leaves pending after a failure is for settle to judge.
func (k Keeper) move(ctx context.Context, c contents, e store.Expiry) (moved bool, err error) {
	written, err := k.write(ctx, c, e)
	if written == nil || err != nil {
		return false, err
	}
	if moved, err = k.commit(ctx, c, e, written); !moved || err != nil {
		return false, err
	}
	return true, k.publish(written.file)
}

// write puts the next chunk on disk, from one snapshot and outside any tick.
func (k Keeper) write(ctx context.Context, c contents, e store.Expiry) (written *chunk, err error) {
	err = k.Store.Read(ctx, func(v *store.View) error {
		fill := c.find(v, e)
		if fill == nil {
			return nil
		}
		f := file{folder: cmp.Or(e.Project, noProject), kind: c.kind, tag: strings.ToLower(rand.Text()[:10])}
		out, err := os.OpenFile(k.pending(f), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		w := newWriter(out, k.Store.Now())
		fill(w)
		if err := errors.Join(w.close(c.kind, e.Project), out.Sync(), out.Close(), v.Err()); err != nil || len(w.ids) == 0 {
			return err
		}
		f.first, f.last = slices.Min(w.ids), slices.Max(w.ids)
		written = &chunk{f, w.ids}
		// The place is made ready now, while a failure still costs nothing.
		return errors.Join(syncFolder(filepath.Dir(k.pending(f))), makeFolder(filepath.Dir(k.place(f))))
	})
	return written, err
}

// commit makes a file the only copy of its rows, unless a retry or another node got to them first.
func (k Keeper) commit(ctx context.Context, c contents, e store.Expiry, written *chunk) (removed bool, err error) {
	err = k.Engine.Do(ctx, func(tx *engine.Tx) error {
		if removed = c.remove(tx.Tx, e, written.ids); removed {
			tx.AddArchival(written.name())
		}
		return nil
	})
	return removed, err
}

func (k Keeper) publish(f file) error {
	if err := makeFolder(filepath.Dir(k.place(f))); err != nil {
		return err
	}
	if err := os.Rename(k.pending(f), k.place(f)); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(k.place(f)))
}

// settle publishes the pending files that the store names, deletes the others,
// and has the store forget those that are in their place.
func (k Keeper) settle(ctx context.Context) error {
	var named, placed []string
	// Asked as a writer, the store has decided any commit whose answer was lost.
	if err := k.Engine.Do(ctx, func(tx *engine.Tx) error { named = tx.Archivals(); return nil }); err != nil {
		return err
	}
	for _, name := range named {
		f, _ := parseName(name)
		if _, err := os.Stat(k.pending(f)); !errors.Is(err, fs.ErrNotExist) {
			if err := k.publish(f); err != nil {
				return err
			}
		}
		if _, err := os.Stat(k.place(f)); err == nil && syncFolder(filepath.Dir(k.place(f))) == nil {
			placed = append(placed, name)
		}
	}
	copies, err := namesIn(filepath.Join(k.Folder, pendingFolder))
	for _, tag := range copies {
		err = errors.Join(err, os.Remove(k.pending(file{tag: tag})))
	}
	return errors.Join(err, k.Engine.Do(ctx, func(tx *engine.Tx) error { tx.DeleteArchivals(placed); return nil }))
}

// makeFolder creates a folder and those above it, so that they outlast a power cut.
func makeFolder(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	} else if filepath.Dir(path) == path {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
