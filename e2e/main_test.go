// Package e2e tests the product as users meet it: the real binary, with real
// git, processes and signals.
package e2e

import (
	"os"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	_ "github.com/ecluse/ecluse/internal/cli" // so that a change to the binary voids cached results
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// withAndWithoutServer runs a test both ways. It calls serve once its project is ready.
func withAndWithoutServer(t *testing.T, test func(t *testing.T, serve func(*harness.Project))) {
	t.Run("alone", func(t *testing.T) {
		t.Parallel()
		test(t, func(*harness.Project) {})
	})
	t.Run("served", func(t *testing.T) {
		t.Parallel()
		test(t, func(p *harness.Project) { p.Serve() })
	})
}
