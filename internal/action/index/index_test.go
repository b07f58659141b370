package index_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ecluse/ecluse/internal/action/index"
	"github.com/ecluse/ecluse/internal/glob"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model/modeltest"
	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/retry"
)

func TestSQLite(t *testing.T) {
	t.Parallel()
	conformance(t, "")
}

func TestPgvector(t *testing.T) {
	t.Parallel()
	server := pgtest.NewWithVector(t, "fsync=off")
	conformance(t, server.URL)
}

func TestPgvectorWithItsOwnIndexAndThroughAnOutage(t *testing.T) {
	t.Parallel()
	server := pgtest.NewWithVector(t, "fsync=off")
	w := world{T: t, postgres: server.URL, tables: new(atomic.Int64)}.with(modeltest.Options{})
	w.pages(5)
	w.run()
	w.place().Rows(t, "CREATE INDEX ON @vectors USING hnsw (embedding vector_cosine_ops)")
	w.spec.Dimensions = 32
	w.run()
	w.checkFresh()

	w.equal("the crash", server.Crash(), nil)
	if _, _, err := w.try(t.Context()); err == nil || retry.Judge(err).Verdict != retry.VerdictTransient {
		t.Errorf("a server that is down gave %v", err)
	}
}

func TestAWrongKeyCostsOneRequest(t *testing.T) {
	var requests atomic.Int64
	w := world{T: t}.with(modeltest.Options{Before: func(_ int, reply http.ResponseWriter, _ *http.Request) bool {
		requests.Add(1)
		return modeltest.Fail(reply, http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided.")
	}})
	w.pages(30)
	if _, _, err := w.try(t.Context()); err == nil || retry.Judge(err).Verdict != retry.VerdictPermanent || requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func conformance(t *testing.T, postgres string) {
	var tables atomic.Int64
	for name, test := range map[string]func(world){
		"only changed text is embedded":          onlyChangedTextIsEmbedded,
		"what is not text is skipped":            whatIsNotTextIsSkipped,
		"a change of settings takes effect":      aChangeOfSettingsTakesEffect,
		"nothing is paid for twice":              nothingIsPaidForTwice,
		"a second job waits, then reads the tip": aSecondJobWaits,
		"search finds the nearest":               searchFindsTheNearest,
		"another program's table is spared":      anotherTableIsSpared,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(world{T: t, postgres: postgres, tables: &tables})
		})
	}
}

func onlyChangedTextIsEmbedded(w world) {
	w = w.with(modeltest.Options{})
	first := "# First\n\n" + strings.Repeat("stays as it is ", 6) + "\n\n"
	w.repo.Write("guide.md", first+"# Second\n\nold\n")
	w.repo.Write("é '?.txt", "moved\n")
	w.repo.Write("gone.txt", "removed\n")
	commit := w.repo.Commit("start")
	summary, counts := w.run()
	w.equal("the result", summary, index.Summary{Commit: commit, Files: 3, Chunks: 4, Skipped: map[string]int64{}})
	w.equal("the counts", counts, job.Counts{"files_indexed": 3, "vectors": 4})

	_, counts = w.run()
	w.equal("the counts with nothing changed", counts, job.Counts(nil))
	w.equal("the calls", len(w.provider.Calls()), 2)

	w.repo.Write("guide.md", first+"# Second\n\nnew\n")
	w.repo.Write("windows.txt", "\uFEFF# Second\r\n\r\nnew\r\n")
	w.repo.Git("mv", "é '?.txt", "renamed.txt")
	w.repo.Git("rm", "--quiet", "gone.txt")
	w.repo.Commit("change")
	_, counts = w.run()
	w.equal("the counts", counts, job.Counts{"files_indexed": 3, "files_removed": 2, "vectors": 1})
	w.equal("the texts paid for", w.provider.Embedded()[4:], []string{"# Second\n\nnew"})
	w.equal("the chunks", w.place().Rows(w.T, "SELECT path, first_line, last_line FROM @chunks JOIN @vectors USING (digest) ORDER BY 1, 2"),
		[]string{"guide.md|1|3", "guide.md|5|7", "renamed.txt|1|1", "windows.txt|1|3"})
	w.checkFresh()
}

func whatIsNotTextIsSkipped(w world) {
	w = w.with(modeltest.Options{})
	for path, content := range map[string]string{
		"text": "kept", "empty": "", "blank": "\uFEFF \r\n", "binary": "a\x00b", "latin1": "caf\xe9", "utf16": "\xff\xfea\x00",
		"huge": strings.Repeat("a", 5001), "lfs": "version https://git-lfs.github.com/spec/v1\n",
	} {
		w.repo.Write(path, content)
	}
	if err := os.Symlink("text", filepath.Join(w.repo.Dir, "link")); err != nil {
		w.Fatal(err)
	}
	base := w.repo.Commit("odd files")
	w.repo.Git("update-index", "--add", "--cacheinfo", "160000,"+base+",module", "--cacheinfo", "100644,"+w.repo.Git("rev-parse", ":text")+",caf\xe9")
	w.repo.Git("commit", "--quiet", "-m", "odder files")

	summary, counts := w.run()
	skipped := map[string]int64{"empty": 2, "binary": 2, "non_utf8": 2, "huge": 1, "symlink": 1, "submodule": 1, "odd_path": 1}
	w.equal("the skips", summary.Skipped, skipped)
	for reason, n := range skipped {
		w.equal(reason, counts["skipped_"+reason], n)
	}
	w.equal("the texts paid for", w.provider.Embedded(), []string{"kept"})
	summary, counts = w.run()
	w.equal("the skips of a second run", []any{summary.Skipped, counts}, []any{skipped, job.Counts(nil)})
}

func aChangeOfSettingsTakesEffect(w world) {
	w = w.with(modeltest.Options{Decimals: true})
	w.repo.Write("long.txt", strings.Repeat("a line of text\n", 40))
	w.pages(3)
	w.run()
	for _, change := range []func(){
		func() { w.spec.Model = "large" },
		func() { w.spec.Dimensions = 8 },
		func() { w.spec.ChunkBytes = 100 },
		func() { w.spec.MaxFileBytes = 100 },
		func() { w.spec.Paths = glob.List{"!1.md"} },
	} {
		before := w.place().Dump(w.T)
		change()
		w.run()
		w.checkFresh()
		w.equal("whether the index changed", strings.Join(before, "") != strings.Join(w.place().Dump(w.T), ""), true)
	}

	w.spec.Dimensions = 0
	w.run()
	w.provider = modeltest.New(w.T, modeltest.Options{Dimensions: 16})
	w.repo.Commit("more", "more.txt")
	if _, _, err := w.try(w.Context()); err == nil || !strings.Contains(err.Error(), "now gives 16 dimensions") {
		w.Errorf("another model under the same name gave %v", err)
	}
}

func nothingIsPaidForTwice(w world) {
	w = w.with(modeltest.Options{Before: func(n int, reply http.ResponseWriter, _ *http.Request) bool {
		return n == 3 && modeltest.Fail(reply, http.StatusServiceUnavailable, "", "The engine is overloaded.")
	}})
	w.pages(30)
	if _, _, err := w.try(w.Context()); err == nil || retry.Judge(err).Verdict != retry.VerdictTransient {
		w.Fatalf("an outage gave %v", err)
	}
	found, err := w.action().Search(w.Context(), "", "page", 1)
	w.equal("a search of the unfinished index", []any{err, found.Commit, len(found.Matches)}, []any{nil, "", 1})
	w.run()
	w.equal("the texts paid for, with the question", len(w.provider.Embedded()), 31)
	w.checkFresh()
}

func aSecondJobWaits(w world) {
	reached, release := make(chan struct{}), make(chan struct{})
	w = w.with(modeltest.Options{Before: func(n int, _ http.ResponseWriter, _ *http.Request) bool {
		if n == 1 {
			close(reached)
			<-release
		}
		return false
	}})
	w.pages(2)
	endings := make(chan error)
	start := func(ctx context.Context) {
		_, _, err := w.try(ctx)
		endings <- err
	}
	go start(w.Context())
	<-reached
	impatient, cancel := context.WithCancel(w.Context())
	go start(impatient)
	go start(w.Context())
	<-w.waiting
	<-w.waiting
	cancel()
	w.equal("whether the cancelled job failed", <-endings != nil, true)
	w.repo.Commit("later", "0.md")
	close(release)
	w.equal("the endings", []error{<-endings, <-endings}, []error{nil, nil})
	w.equal("the texts paid for", len(w.provider.Embedded()), 3)
	w.checkFresh()
}

func searchFindsTheNearest(w world) {
	w = w.with(modeltest.Options{Dimensions: 512})
	_, err := w.action().Search(w.Context(), "", "anything", 5)
	w.equal("a search of no index", problem.KindOf(err), problem.Conflict)
	w.repo.Write("locks.md", "\nA lock lifts boats\n")
	w.repo.Write("boats.md", "Boats float on water\n")
	w.repo.Write("signs.md", "?!\n")
	w.pages(5)
	summary, _ := w.run()

	w.spec.Model = "not yet used"
	found, err := w.action().Search(w.Context(), "", "a lock lifts boats", 2)
	w.equal("the search", []any{err, found}, []any{nil, service.SearchResult{Model: "small", Commit: summary.Commit, Matches: []service.Match{
		{Path: "locks.md", FirstLine: 2, LastLine: 2, Score: 1, Text: "A lock lifts boats"},
		{Path: "boats.md", FirstLine: 1, LastLine: 1, Score: 0.25, Text: "Boats float on water"},
	}}})
}

func anotherTableIsSpared(w world) {
	w = w.with(modeltest.Options{})
	w.pages(1)
	if err := os.MkdirAll(filepath.Dir(w.spec.File), 0o755); err != nil {
		w.Fatal(err)
	}
	w.place().Rows(w.T, "CREATE TABLE @chunks AS SELECT 'mine' AS path")
	if _, _, err := w.try(w.Context()); err == nil || retry.Judge(err).Verdict != retry.VerdictPermanent {
		w.Errorf("the run gave %v", err)
	}
	w.equal("the table", w.place().Rows(w.T, "SELECT * FROM @chunks"), []string{"mine"})
}
