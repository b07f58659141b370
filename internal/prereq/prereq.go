// Package prereq decides what becomes of a test whose program is not installed.
package prereq

import (
	"os"
	"testing"
)

// Missing skips the test, saying what to install. In CI it fails it, so that nothing goes untested there.
func Missing(t testing.TB, mend string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(mend)
	}
	t.Skip(mend)
}
