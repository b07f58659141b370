package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ecluse/ecluse/internal/problem"
)

// Backup copies a SQLite store, as of one moment, to a new file that only its
// owner can read. It holds up no writer, and changes nothing in the store, not
// even its format. The file appears whole or not at all.
func Backup(ctx context.Context, path, file string) error {
	path, err := existingStore(path)
	if err != nil {
		return err
	}
	taken := problem.New(problem.Conflict, "%s exists, and a backup replaces nothing: name a new file", file)
	if _, err := os.Lstat(file); err == nil {
		return taken
	}
	folder, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, ".ecluse-backup-")
	if err != nil {
		return problem.New(problem.Invalid, "cannot write in %s: %w", folder, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := errors.Join(vacuumInto(ctx, path, draft.Name()), draft.Sync()); err != nil {
		return fmt.Errorf("copy %s: %w", path, err)
	}
	// A rename alone would replace a file that has appeared meanwhile.
	name, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return taken
	}
	if err != nil {
		return err
	}
	return errors.Join(name.Close(), os.Rename(draft.Name(), file), syncPath(folder))
}

// existingStore returns the absolute path of a store that is there to be copied.
func existingStore(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", problem.New(problem.NotFound, "there is no store at %s: name its folder with --data, or its project with --config", path)
	}
	return path, checkNotMoved(path)
}

func vacuumInto(ctx context.Context, path, file string) error {
	options := fmt.Sprintf("mode=rw&_pragma=busy_timeout(%d)", sqliteLockWait.Milliseconds())
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", file)
	return err
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
