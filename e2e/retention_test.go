package e2e

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

func TestArchivedWorkCanStillBeRead(t *testing.T) {
	t.Parallel()
	p := harness.New(t, `
project: docs
keep: 1s
queues:
  default: {concurrency: 4}
hooks:
  report:
    run: echo "working on $ECLUSE_INPUT" >&2; echo "page $ECLUSE_INPUT" > "$ECLUSE_ARTIFACTS/page.txt"; test "$ECLUSE_INPUT" != 2
`)
	p.Write("three.jsonl", "1\n2\n3\n")
	batch := p.Start("submit", "report", "three.jsonl", "--json").Wait(1).JSON[job.Batch]().ID.String()
	failed := p.Run("jobs", "--state", "failed", "--json").JSON[[]job.Job]()[0].ID.String()
	p.Run("queue", "pause", "default", "--reason", "tidying up")
	server := p.Serve()
	harness.Eventually(t, "a file of each kind is in the archive", func() bool {
		for _, kind := range []string{"jobs", "batches", "audit"} {
			if files, _ := filepath.Glob(p.Path(".ecluse/archive/docs/" + kind + "-*.zip")); len(files) == 0 {
				return false
			}
		}
		return true
	})

	for _, through := range []string{"the server", "no server"} {
		for command, part := range map[string]string{
			"jobs --json":    "[]",
			"show " + failed: "docs/jobs-",
			"logs " + failed: "working on 2",
			"show --artifact page.txt -o - " + failed: "page 2",
			"show " + batch:                   "audit --jobs --batch " + batch,
			"audit":                           "tidying up",
			"audit --jobs --state failed":     failed,
			"audit --export --batch " + batch: `"log":"working on 3\n"`,
		} {
			if got := p.Run(strings.Fields(command)...); !strings.Contains(got.Stdout, part) {
				t.Errorf("%s, through %s, lacks %q: %s", command, through, part, got)
			}
		}
		if got := p.Run("audit", "--export", "--state", "succeeded").Stdout; strings.Count(got, "\n") != 2 {
			t.Errorf("the export through %s should have 2 lines:\n%s", through, got)
		}
		if got := p.Start("retry", failed).Wait(1); !strings.Contains(got.Stderr, "has been archived") {
			t.Errorf("retry through %s: %s", through, got)
		}
		if !server.Exited() {
			server.Stop()
		}
	}

	opened, err := zip.OpenReader(p.Path(".ecluse/archive/" + p.Run("show", failed, "--json").JSON[job.Job]().ArchivedIn))
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	for name, part := range map[string]string{"manifest.json": `"format":1`, "records.jsonl": failed, "artifacts/" + failed + "/page.txt": "page 2"} {
		if content, err := fs.ReadFile(opened, name); !strings.Contains(string(content), part) {
			t.Errorf("%s lacks %q: %q, %v", name, part, content, err)
		}
	}
}

func TestKillingAServerAsItArchivesLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	const jobs = 8000
	p := harness.New(t, "project: docs\nkeep: 1s\nhooks:\n  h: {run: 'true'}\n")
	p.Write("many.jsonl", strings.Repeat("1\n", jobs))
	p.Run("submit", "h", "many.jsonl", "--detach")
	p.Run("cancel", "--hook", "h")
	exported := func() int { return strings.Count(p.Run("audit", "--export").Stdout, "\n") }
	files := func() []string {
		found, _ := filepath.Glob(p.Path(".ecluse/archive/docs/jobs-*.zip"))
		return found
	}
	for before := 0; exported() < jobs; before = len(files()) {
		server := p.Serve()
		harness.Eventually(t, "another file is archived", func() bool { return len(files()) > before })
		server.Kill()
		if stored := len(p.Run("jobs", "--json").JSON[[]job.Job]()); stored+exported() != jobs {
			t.Fatalf("%d jobs are stored and %d archived, of %d", stored, exported(), jobs)
		}
	}
}
