package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/server"
)

const (
	storedJobs = 1_000_000
	// flowRate is how many jobs end each second, for flowSpan on each page.
	flowRate = 5000
	flowSpan = 2 * time.Second
)

// BenchmarkConsole times each page over a large store: how long a full load takes
// to show its data, at rest and while jobs flow, and the longest that the page's
// thread is kept from a user meanwhile. Run it with -benchtime 1x.
func BenchmarkConsole(b *testing.B) {
	site := newBusySite(b)
	first := site.submit(storedJobs)
	_, err := first.Wait(b.Context())
	site.must(err)
	newest, err := site.engine.Jobs(b.Context(), ecluse.Filter{}, 1)
	site.must(err)

	page := signIn(startBrowser(b), b, site.url, site.token)
	for _, visit := range []struct{ name, route, ready string }{
		{"batches", "activity", ".work td"},
		{"jobs", "activity?view=jobs", ".work td"},
		{"no-match", "activity?view=jobs&hook=square&state=failed", ".empty"},
		{"batch", "batches/" + string(first.ID), ".work td"},
		{"job", "jobs/" + string(newest[0].ID), ".code"},
		{"hooks", "hooks", "[data-hook]"},
		{"queues", "queues", "canvas"},
		{"sheet", "sheet", ".table"},
		{"alerts", "alerts", ".empty"},
	} {
		b.Run(visit.name, func(b *testing.B) {
			page.t = b
			load := func() float64 {
				page.do(chromedp.Reload())
				page.see(visit.ready)
				return page.evaluate[float64]("performance.now()")
			}
			page.visit(visit.route)
			b.ReportMetric(load(), "ms-to-load")

			stop := site.flow()
			b.ReportMetric(load(), "ms-to-load-busy")
			began, before := time.Now(), site.ended.Load()
			b.ReportMetric(page.evaluate[float64](fmt.Sprintf("%s(%d)", longestStall, flowSpan.Milliseconds())), "ms-longest-stall")
			b.ReportMetric(float64(site.ended.Load()-before)/time.Since(began).Seconds(), "jobs/s")
			b.ReportMetric(0, "ns/op")
			stop()
		})
	}
}

// longestStall is the longest gap between the ticks of a 10 ms timer, over so many milliseconds.
const longestStall = `(async (span) => {
	let longest = 0;
	for (let last = performance.now(), end = last + span; last < end; ) {
		await new Promise((resume) => setTimeout(resume, 10));
		const now = performance.now();
		[longest, last] = [Math.max(longest, now - last - 10), now];
	}
	return longest;
})`

// busySite serves an engine whose jobs are Go functions, since commands cannot end that fast.
type busySite struct {
	b          *testing.B
	engine     *ecluse.Engine
	hook       *ecluse.Hook[int, int]
	ended      atomic.Int64
	url, token string
}

func newBusySite(b *testing.B) *busySite {
	s := &busySite{b: b, token: rand.Text()}
	var err error
	s.engine, err = ecluse.Open(b.Context(), ecluse.Config{Database: filepath.Join(b.TempDir(), "jobs.db")})
	s.must(err)
	b.Cleanup(func() { s.must(s.engine.Close(context.Background())) })
	queue, err := s.engine.Queue(b.Context(), "fast", limit.Limits{Concurrency: 1000})
	s.must(err)
	s.hook, err = s.engine.Handle(b.Context(), "square", func(_ context.Context, job *ecluse.Job[int]) (int, error) {
		s.ended.Add(1)
		return job.Input * job.Input, nil
	}, ecluse.On(queue))
	s.must(err)
	handler, err := server.New(s.engine, s.token)
	s.must(err)
	listener := httptest.NewServer(handler)
	b.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func (s *busySite) must(err error) {
	if err != nil {
		s.b.Error(err)
	}
}

func (s *busySite) submit(n int) ecluse.Batch {
	batch, err := s.hook.SubmitBatch(s.b.Context(), slices.Values(slices.Repeat([]int{7}, n)), nil)
	s.must(err)
	return batch
}

// flow submits flowRate jobs a second, in ten batches, until it is stopped.
func (s *busySite) flow() (stop func()) {
	stopping := make(chan struct{})
	go func() {
		for tick := time.Tick(time.Second / 10); ; {
			select {
			case <-tick:
				s.submit(flowRate / 10)
			case <-stopping:
				return
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}
