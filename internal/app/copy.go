package app

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

// storeFile is the SQLite store in a data folder.
const storeFile = "ecluse.db"

// Backup copies the SQLite store of a data folder, or the one that database names, to a new file.
func Backup(ctx context.Context, data, database, file string) error {
	if !store.IsFile(database) {
		return problem.New(problem.Invalid, "backup copies a SQLite store: for PostgreSQL, use pg_dump --schema=ecluse")
	}
	return store.Backup(ctx, cmp.Or(database, filepath.Join(data, storeFile)), file)
}

// Migrate moves the SQLite store of a data folder, or the one that database
// names, to PostgreSQL at target, or else at database. It returns each table's rows.
func Migrate(ctx context.Context, data, database, target string) (map[string]int64, error) {
	if !store.IsFile(database) {
		database, target = "", cmp.Or(target, database)
	}
	if store.IsFile(target) {
		return nil, problem.New(problem.Invalid, "say where to: ecluse migrate postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	return store.Move(ctx, cmp.Or(database, filepath.Join(data, storeFile)), target)
}
