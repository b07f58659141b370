package gitrepo

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A mirror never drops a commit, so jobs can still read theirs after a forced
// push, a deleted branch or a change of url.

func (r *Repo) updateMirror(ctx context.Context, listed Refs) (Refs, error) {
	if len(listed.IDs) == 0 {
		return listed.withDefault(), nil
	}
	unlock, err := r.lockMirror(ctx)
	if err != nil {
		return Refs{}, err
	}
	defer unlock()

	if err := r.createMirror(ctx, listed); err != nil {
		return Refs{}, err
	}
	refs, err := r.stored(ctx)
	if err == nil && !maps.Equal(refs.IDs, listed.IDs) {
		err = r.fetch(ctx, "+"+BranchPrefix+"*:"+BranchPrefix+"*", "+"+TagPrefix+"*:"+TagPrefix+"*")
		if err == nil {
			refs, err = r.stored(ctx)
		}
	}
	if err != nil {
		return Refs{}, err
	}
	head, err := r.git("symbolic-ref", "HEAD").output(ctx)
	if refs = refs.withDefault(listed.Default, head); refs.Default != "" && refs.Default != head {
		err = r.git("symbolic-ref", "HEAD", refs.Default).run(ctx)
	}
	return refs, err
}

// lockMirror waits to be the mirror's only writer. The system frees the lock of
// a process that dies, and the next holder clears up after it.
func (r *Repo) lockMirror(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(r.source.Mirror), 0o700); err != nil {
		return nil, fmt.Errorf("repo %s: %w", r.Name(), err)
	}
	lock := flock.New(r.source.Mirror + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("repo %s: waiting for its mirror: %w", r.Name(), err)
	}
	r.removeLeftovers()
	return func() { _ = lock.Unlock() }, nil
}

// removeLeftovers deletes the locks and part-written packs of a git that was
// killed. One that will not go makes git fail, with its name.
func (r *Repo) removeLeftovers() {
	_ = filepath.WalkDir(r.source.Mirror, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		partPack := filepath.Dir(path) == filepath.Join(r.source.Mirror, "objects", "pack") && strings.HasPrefix(entry.Name(), "tmp_")
		if partPack || strings.HasSuffix(path, ".lock") {
			_ = os.Remove(path)
		}
		return nil
	})
}

// createMirror makes an empty mirror, unless there is one that can hold the
// listed objects. It appears whole or not at all.
func (r *Repo) createMirror(ctx context.Context, listed Refs) error {
	var format string
	for _, id := range listed.IDs {
		format = objectFormat(id)
		break
	}
	mirror, draft := r.source.Mirror, r.source.Mirror+".draft"
	if exists(filepath.Join(mirror, "HEAD")) {
		present, err := r.git("rev-parse", "--show-object-format").output(ctx)
		if err != nil || present == format {
			return err
		}
	}
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template=", "--object-format=" + format},
		{"config", "gc.pruneExpire", "never"},
	} {
		step := r.git(args...)
		step.gitDir = draft
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(mirror); err != nil {
		return err
	}
	return os.Rename(draft, mirror)
}

// fetch needs the mirror's lock. Progress is asked for because it shows that
// the server is alive, and because it ends a git whose parent has died.
func (r *Repo) fetch(ctx context.Context, refspecs ...string) error {
	fetch, err := r.call(fetchPatience, append([]string{
		"fetch", "--progress", "--prune", "--no-tags", "--update-shallow", "--no-recurse-submodules",
		"--no-write-fetch-head", "--no-show-forced-updates", remoteName,
	}, refspecs...)...)
	if err != nil {
		return err
	}
	fetch.config = append(fetch.config, "advice.fetchShowForcedUpdates", "false")
	if err := fetch.run(ctx); err != nil {
		return err
	}
	// Merging small packs only saves time, so a failure can wait for the next fetch.
	merge := r.git("maintenance", "run", "--auto", "--quiet", "--task=incremental-repack")
	merge.config = []string{"core.multiPackIndex", "true"}
	_ = merge.run(ctx)
	return nil
}

// Recover tries to fetch commits that no ref reaches any more, which some
// servers allow. It is of use to a mirror that was made after they were dropped.
func (r *Repo) Recover(ctx context.Context, ids []string) {
	if r.local() {
		return
	}
	unlock, err := r.lockMirror(ctx)
	if err != nil {
		return
	}
	defer unlock()
	for _, id := range ids {
		if !isID(id) || r.fetch(ctx, id) != nil {
			return
		}
	}
}
