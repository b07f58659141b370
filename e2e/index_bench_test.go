package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/model/modeltest"
)

// BenchmarkIndex indexes 10,000 files with the default settings, against a
// provider whose quota is the one in the file. Run it with -benchtime 1x.
func BenchmarkIndex(b *testing.B) {
	const files, requests, tokens, window = 10_000, 250, 1_000_000, 5 * time.Second
	repo := gittest.New(b)
	repo.Feed(strings.NewReader(manyPages(files)), "fast-import", "--quiet")
	for b.Loop() {
		provider := modeltest.New(b, modeltest.Options{
			Requests: requests, Tokens: tokens, Window: window, Dimensions: 1536,
			Before: func(int, http.ResponseWriter, *http.Request) bool { time.Sleep(100 * time.Millisecond); return false },
		})
		p := harness.New(b, fmt.Sprintf(`
repos: {app: %q}
queues:
  ai: {concurrency: 8, rate: %d/%s, budget: %d/%[3]s, upstream: {url: %[5]q, headers: {Authorization: Bearer %[6]s}}}
hooks:
  reindex: {index: {via: ai, model: small}}
`, repo.Dir, requests, window, tokens, provider.URL, modeltest.Key))
		first := p.Start("run", "reindex")
		b.Log(first.Wait(0))
		calls, began := provider.Calls(), time.Now()
		p.Run("run", "reindex")
		b.ReportMetric(time.Since(began).Seconds(), "s/unchanged")
		b.ReportMetric(float64(len(provider.Calls())-len(calls)), "calls/unchanged")

		// The last window is left out, since the work ends within it.
		windows, used := calls[len(calls)-1].At.Sub(calls[0].At)/window, 0
		for _, call := range calls {
			if call.At.Sub(calls[0].At) < windows*window {
				used += call.Tokens
			}
		}
		b.ReportMetric(100*float64(used)/float64(windows*tokens), "%quota")
		b.ReportMetric(float64(provider.Refused()), "refusals")
		b.ReportMetric(float64(first.PeakMemory())/(1<<20), "MiB")
	}
}

// manyPages is a commit, for git fast-import, of files of 2 kB on average.
func manyPages(n int) string {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the a of lock gate water level boat upstream chamber opens slowly keeper paddles navigation")
	var script strings.Builder
	script.WriteString("commit refs/heads/main\ncommitter Test Author <author@example.com> 1800000000 +0000\ndata 0\n")
	for i := range n {
		fmt.Fprintf(&script, "M 644 inline docs/%d/%d.md\ndata <<END\n", i%100, i)
		for section := range 1 + random.IntN(5) {
			fmt.Fprintf(&script, "## Part %d\n\n", section)
			for range 20 + random.IntN(180) {
				script.WriteString(words[random.IntN(len(words))] + " ")
			}
			script.WriteString("\n\n")
		}
		script.WriteString("END\n")
	}
	return script.String()
}
