// Package harness drives the real ecluse binary from tests: it makes project
// folders, runs commands, and starts and kills servers.
package harness

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"
)

// Patience bounds every wait. It is generous, so that only a fault reaches it.
const Patience = 60 * time.Second

// binary is set once, by Main.
var binary string

// Main builds the binary and runs the tests. Call it from TestMain.
func Main(m *testing.M) int {
	// These tests mostly wait, so more can run than there are cores. -parallel still decides.
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+3))
	dir, err := os.MkdirTemp("", "ecluse-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "ecluse")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "github.com/ecluse/ecluse/cmd/ecluse")
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building ecluse: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// Environment is all that a command inherits: the binary on its PATH, a git
// identity, and none of the user's own settings.
func Environment(home string) []string {
	return []string{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Test Author", "GIT_COMMITTER_EMAIL=author@example.com",
	}
}

// Eventually waits until condition holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	pause := 2 * time.Millisecond
	for deadline := time.Now().Add(Patience); !condition(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
