// Package storetest opens throwaway stores for tests.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/ecluse/ecluse/internal/store"
)

// Database names an empty database that lasts as long as the test.
func Database(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "ecluse.db")
}

// Open opens a database, and closes it when the test ends.
func Open(t testing.TB, database string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}
