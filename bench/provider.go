package main

import (
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"
)

// bucket is a provider's quota, which no caller is told.
type bucket struct {
	perSecond, burst float64
	reply            time.Duration
	jobs             int
}

// What a provider says beside a 429.
const (
	saysNothing    = "bare 429"
	saysHeaders    = "rate-limit headers"
	saysRetryAfter = "`Retry-After: 1`"
)

// provider is a token bucket that keeps the score.
type provider struct {
	bucket
	says string

	mu                sync.Mutex
	tokens            float64
	first, last, seen time.Time
	accepted, refused int
	// calls counts those of each second.
	calls []float64
}

func (p *provider) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if !p.admit(w.Header()) {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	time.Sleep(p.reply)
}

func (p *provider) admit(header http.Header) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.first.IsZero() {
		p.first = now
	}
	second := int(now.Sub(p.first).Seconds())
	p.calls = append(p.calls, make([]float64, second+1-len(p.calls))...)
	p.calls[second]++
	p.tokens, p.seen = math.Min(p.burst, p.tokens+now.Sub(p.seen).Seconds()*p.perSecond), now
	admitted := p.tokens >= 1
	if admitted {
		p.tokens, p.last = p.tokens-1, now
		p.accepted++
	} else if p.refused++; p.says == saysRetryAfter {
		header.Set("Retry-After", "1")
	}
	if p.says == saysHeaders {
		header.Set("X-Ratelimit-Limit-Requests", fmt.Sprint(p.burst))
		header.Set("X-Ratelimit-Remaining-Requests", fmt.Sprint(int(p.tokens)))
		header.Set("X-Ratelimit-Reset-Requests", fmt.Sprintf("%.0fms", 1000*(p.burst-p.tokens)/p.perSecond))
	}
	return admitted
}

func (p *provider) score(failed int) []float64 {
	used := math.Min(100, 100*float64(p.accepted)/(p.burst+p.perSecond*p.last.Sub(p.first).Seconds()))
	refusals := 100 * float64(p.refused) / float64(p.jobs)
	return []float64{100 - used + refusals, used, refusals, float64(failed)}
}
