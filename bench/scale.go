package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/server"
)

func million(l *lab) {
	// Both count the same 8,000 jobs, once the first have warmed the store up.
	rateBehind := func(queued int) func() []float64 {
		return func() []float64 {
			const from, to = 1000, 9000
			q := l.ecluse(l.sqlite(), layout{}, wideOpen())
			defer q.close()
			q.submitBulk(payload(), queued)
			var handled atomic.Int64
			marks := make(chan time.Time, 2)
			q.work(func() error {
				if n := handled.Add(1); n == from || n == to {
					marks <- time.Now()
				}
				return nil
			})
			began := <-marks
			return []float64{(to - from) / (<-marks).Sub(began).Seconds()}
		}
	}
	l.compare(table{title: "Drain", columns: []string{"Jobs a second"}},
		contender{ours + ", 10,000 queued", rateBehind(10_000)}, contender{ours + ", 1,000,000 queued", rateBehind(1_000_000)})

	t := table{title: "A server with 1,000,000 queued", columns: []string{"Slowest page of jobs, ms", "Cancel 100,000, s", "Longest wait of another queue meanwhile, ms", "Peak MiB"}}
	l.compare(t, contender{ours, func() []float64 {
		p := l.project("queues: {free: {concurrency: 1}}\nhooks: {job: {run: 'true'}, other: {queue: free, run: [/bin/true]}}")
		d, c := p.serve(), newClient()
		defer d.stop()
		output(p.command("queue", "pause", "default"))
		other := func() { c.call(http.MethodPost, d.url+"/api/v1/projects/bench/hooks/other/jobs?wait=30s", "{}") }
		other()
		p.submit(900_000, "--detach")
		since := time.Now().Format(time.RFC3339Nano)
		p.submit(backlog, "--detach")
		var page, stall time.Duration
		for _, filter := range []string{"", "state=queued", "state=succeeded", "state=failed", "hook=other", "partial=true"} {
			page = max(page, timed(func() { c.call(http.MethodGet, d.url+"/api/v1/jobs?"+filter, "") }))
		}
		cancelled := make(chan []float64, 1)
		go func() { cancelled <- seconds(p.command("cancel", "--hook", "job", "--since", since)) }()
		for len(cancelled) == 0 {
			stall = max(stall, timed(other))
		}
		return []float64{milliseconds(page), (<-cancelled)[0], milliseconds(stall), d.mebibytes("VmHWM")}
	}})
}

// watchers run in this process too, so their reading counts against the drain.
func watchers(l *lab) {
	watched := func(count int) func() []float64 {
		return func() []float64 {
			q := l.ecluse(l.sqlite(), layout{}, wideOpen())
			defer q.close()
			batch := must.Get(q.hooks[0].SubmitBatch(l.ctx, repeated(payload(), 2*backlog), nil))
			site := httptest.NewServer(must.Get(server.New(q.engine, token)))
			defer site.Close()
			var seen sync.WaitGroup
			for range count {
				socket := dial(l.ctx, site.URL)
				seen.Go(func() { awaitEnding(l.ctx, socket, batch.ID) })
			}
			q.work(func() error { return nil })
			var ended time.Time
			rate := perSecond(2*backlog, func() { ended = must.Get(batch.Wait(l.ctx)).EndedAt })
			seen.Wait()
			return append(rate, milliseconds(time.Since(ended)))
		}
	}
	l.compare(table{title: "Drain 200,000", columns: []string{"Jobs a second", "Until all have seen the ending, ms"}},
		contender{ours + ", unwatched", watched(0)}, contender{ours + ", 500 watchers", watched(500)})
}

func dial(ctx context.Context, url string) *websocket.Conn {
	//nolint:bodyclose // The socket owns the body.
	socket, _, err := websocket.Dial(ctx, url+"/api/v1/events", &websocket.DialOptions{
		HTTPHeader: http.Header{"Authorization": {"Bearer " + token}},
	})
	must.Do(err)
	socket.SetReadLimit(-1)
	return socket
}

// awaitEnding looks at the text alone, since decoding is the browser's cost and not the server's.
func awaitEnding(ctx context.Context, socket *websocket.Conn, batch ecluse.BatchID) {
	defer socket.CloseNow()
	var message strings.Builder
	for buffer := make([]byte, 32<<10); ; message.Reset() {
		_, reader, err := socket.Reader(ctx)
		must.Do(err)
		must.Get(io.CopyBuffer(&message, reader, buffer))
		_, after, listed := strings.Cut(message.String(), fmt.Sprintf(`"batches":[{"id":%q`, batch))
		if listed && strings.Contains(after, `"state":"succeeded"`) {
			return
		}
	}
}
