package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// providerLog is a provider that refuses nothing, and logs each call by its own
// clock. The path names the queue, and the query how long to take.
type providerLog struct {
	URL   string
	mu    sync.Mutex
	calls []providerCall
}

type providerCall struct {
	queue, node string
	from, to    time.Time
	// event is zero for a gateway call.
	event job.Event
	input providerInput
}

type providerInput struct {
	N    int    `json:"n"`
	Key  string `json:"key,omitempty"`
	Cost int64  `json:"cost,omitempty"`
}

func startProviderLog(t *testing.T) *providerLog {
	p := &providerLog{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		call := providerCall{queue: strings.Split(r.URL.Path, "/")[1], node: r.Header.Get("Node"), from: time.Now()}
		// A gateway call has no event, and a scheduled run no input.
		_ = json.NewDecoder(r.Body).Decode(&call.event)
		_ = json.Unmarshal(call.event.Input, &call.input)
		ms, _ := strconv.Atoi(r.FormValue("ms"))
		select {
		case <-time.After(time.Duration(ms) * time.Millisecond):
		case <-r.Context().Done():
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		call.to = time.Now()
		p.calls = append(p.calls, call)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// on lists the calls to a queue, by arrival.
func (p *providerLog) on(queue string) []providerCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := slices.DeleteFunc(slices.Clone(p.calls), func(c providerCall) bool { return c.queue != queue })
	slices.SortFunc(calls, func(a, b providerCall) int { return a.from.Compare(b.from) })
	return calls
}

// mostWithin is the greatest weight that arrived in any window of a length.
func mostWithin(calls []providerCall, window time.Duration, weigh func(providerCall) int64) (most int64) {
	var first int
	var sum int64
	for _, c := range calls {
		for sum += weigh(c); c.from.Sub(calls[first].from) >= window; first++ {
			sum -= weigh(calls[first])
		}
		most = max(most, sum)
	}
	return most
}

func perCall(providerCall) int64 { return 1 }

// mostInFlight is the most calls of one group that were open at once.
func mostInFlight(calls []providerCall, group func(providerCall) string) (most int) {
	open := map[string][]time.Time{}
	for _, c := range calls {
		ends := slices.DeleteFunc(open[group(c)], func(end time.Time) bool { return !end.After(c.from) })
		open[group(c)] = append(ends, c.to)
		most = max(most, len(ends)+1)
	}
	return most
}

func anyCall(providerCall) string { return "" }

func byNode(calls []providerCall) map[string]int {
	counts := map[string]int{}
	for _, c := range calls {
		counts[c.node]++
	}
	return counts
}

// checkEachDateFiredOnce is for a schedule of every second, which misses none.
func checkEachDateFiredOnce(t *testing.T, calls []providerCall) (dates int) {
	t.Helper()
	jobs := map[int64]job.ID{}
	first, last := calls[0].event.Window.To.Unix(), int64(0)
	for _, c := range calls {
		date := c.event.Window.To.Unix()
		if earlier, fired := jobs[date]; fired && earlier != c.event.Job {
			t.Errorf("%s fired as jobs %s and %s", c.event.Window.To, earlier, c.event.Job)
		}
		jobs[date], first, last = c.event.Job, min(first, date), max(last, date)
	}
	if want := int(last - first + 1); len(jobs) != want {
		t.Errorf("%d of %d dates fired", len(jobs), want)
	}
	return len(jobs)
}
