package limit_test

import (
	"fmt"
	"math"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/limit"
)

// bucket is a provider that allows 50 calls a second, with a burst of 10.
type bucket struct {
	// describe writes the headers of a reply that leaves that many calls.
	describe func(header http.Header, left float64, refused bool)

	mu       sync.Mutex
	used     float64
	at       time.Time
	refusals int
}

func (b *bucket) RoundTrip(*http.Request) (*http.Response, error) {
	defer time.Sleep(20 * time.Millisecond)
	b.mu.Lock()
	defer b.mu.Unlock()
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}}
	b.used, b.at = max(b.used-50*time.Since(b.at).Seconds(), 0), time.Now()
	if b.used <= 9 {
		b.used++
	} else {
		response.StatusCode = http.StatusTooManyRequests
		b.refusals++
	}
	b.describe(response.Header, 10-b.used, response.StatusCode != http.StatusOK)
	return response, nil
}

func TestAClientFindsAQuotaThatNobodyConfigured(t *testing.T) {
	for name, c := range map[string]struct {
		mostLoss float64
		describe func(http.Header, float64, bool)
	}{
		"bare": {5, func(http.Header, float64, bool) {}},
		"Retry-After": {9.9, func(h http.Header, _ float64, refused bool) {
			if refused {
				h.Set("Retry-After", "1")
			}
		}},
		"OpenAI": {2.5, func(h http.Header, left float64, _ bool) {
			h.Set("X-Ratelimit-Limit-Requests", "3000")
			h.Set("X-Ratelimit-Remaining-Requests", fmt.Sprint(int(left)))
			h.Set("X-Ratelimit-Reset-Requests", fmt.Sprintf("%.0fms", math.Ceil((10-left)*20)))
		}},
		"IETF": {2.5, func(h http.Header, left float64, _ bool) {
			h.Set("RateLimit-Policy", `"api";q=50;w=1`)
			h.Set("RateLimit", fmt.Sprintf(`"api";r=%d;t=1`, int(left)))
		}},
		"a reset that names the next call": {2.5, func(h http.Header, left float64, _ bool) {
			h.Set("X-Ratelimit-Remaining", fmt.Sprint(int(left)))
			h.Set("X-Ratelimit-Reset-After", fmt.Sprintf("%.3f", max(1-left, 0)/50))
		}},
	} {
		withQueue(t, limit.Limits{Concurrency: 10, Adaptive: true}, func(b *bench) {
			const calls = 2000
			provider := &bucket{describe: c.describe}
			client := &http.Client{Transport: b.queue.Transport(provider)}
			for range calls {
				b.calls.Go(func() {
					response, err := client.Post("http://example.com", "", nil)
					if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
						b.Errorf("%s: got %v, %v", name, response, err)
					}
				})
			}
			b.calls.Wait()
			used, refusals := 100*calls/50/time.Since(b.began).Seconds(), 100*float64(provider.refusals)/calls
			if max(100-used, 0)+refusals > c.mostLoss {
				b.Errorf("%s: used %.1f%% of the quota, with %.2f refusals in 100 calls", name, used, refusals)
			}
		})
	}
}
