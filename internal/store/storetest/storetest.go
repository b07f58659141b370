// Package storetest opens throwaway stores for tests.
package storetest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/store"
)

// server is shared by the tests of a process, and ends with it.
var server = sync.OnceValues(func() (*pgtest.Server, error) { return pgtest.Start("max_connections=300") })

// started is later than any time in a testing/synctest bubble, which begins in 2000.
var started = time.Now()

// Database names an empty database that lasts as long as the test. It is on
// PostgreSQL under Both, or with ECLUSE_TEST_DATABASE=postgres.
func Database(t testing.TB) string {
	t.Helper()
	if strings.Contains(t.Name()+"/", "/postgres/") || os.Getenv("ECLUSE_TEST_DATABASE") == "postgres" {
		return Postgres(t)
	}
	return filepath.Join(t.TempDir(), "ecluse.db")
}

// Postgres is the URL of an empty store. More parameters follow a &.
func Postgres(t testing.TB) string {
	t.Helper()
	s, err := server()
	pgtest.Require(t, err)
	return s.Schema()
}

// Both runs a test on each kind of database.
func Both(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	t.Run("sqlite", test)
	t.Run("postgres", test)
}

// Open opens a database, and closes it when the test ends.
func Open(t testing.TB, database string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	if time.Now().Before(started) {
		s.Simulate()
	}
	t.Cleanup(func() { s.Close() })
	return s
}
