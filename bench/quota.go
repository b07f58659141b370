package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	"github.com/hashicorp/go-retryablehttp"
)

const quotaWorkers = 10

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

// caller makes some jobs' calls to a URL, and returns how many jobs failed.
type caller struct {
	name, says string
	run        func(url string, jobs int) int
}

// quota runs everything at once and a single time, since it mostly waits: it takes over five minutes.
func quota(l *lab) {
	l.binary()
	l.postgres()
	ourJobs := func(url string, jobs int) int {
		return l.project(fmt.Sprintf("queues: {q: {concurrency: %d}}\nhooks: {job: {queue: q, http: {url: %q}}}", quotaWorkers, url)).submit(jobs)
	}
	everywhere := []caller{
		{ours, saysNothing, ourJobs}, {ours, saysHeaders, ourJobs}, {ours, saysRetryAfter, ourJobs}, {"AWS SDK, adaptive", saysNothing, awsAdaptive},
	}
	first := append([]caller{
		{"go-retryablehttp", saysNothing, retryable}, {"go-retryablehttp", saysRetryAfter, retryable},
		{"River, 3 attempts", saysNothing, l.riverCalls},
		{"BullMQ, 3 attempts", saysNothing, func(url string, jobs int) int { return int(l.bullMQ("quota", jobs, url).run()[0]) }},
	}, everywhere...)

	var runs sync.WaitGroup
	var prints []func()
	for i, b := range []bucket{
		{50, 10, 20 * time.Millisecond, 2000}, {50, 10, 20 * time.Millisecond, 15_000},
		{2, 2, 500 * time.Millisecond, 400}, {300, 50, 20 * time.Millisecond, 30_000},
	} {
		callers := everywhere
		if i == 0 {
			callers = first
		}
		results := make([]result, len(callers))
		for j, c := range callers {
			// The busy ones start apart, so that none is short of a core.
			delay := time.Duration(j) * time.Duration(b.perSecond/300) * 70 * time.Second
			runs.Go(func() {
				p := &provider{bucket: b, says: c.says}
				site := httptest.NewServer(p)
				defer site.Close()
				time.Sleep(delay)
				results[j] = result{c.name + ": " + c.says, p.score(c.run(site.URL, b.jobs))}
			})
		}
		t := table{
			title:   fmt.Sprintf("%g a second, %s jobs", b.perSecond, format(float64(b.jobs))),
			columns: []string{"Loss", "% of the quota used", "429s per 100 jobs", "Jobs failed"}, plain: true,
		}
		prints = append(prints, func() { t.print(results) })
	}
	runs.Wait()
	for _, print := range prints {
		print()
	}
}

// awsAdaptive drives the SDK's retryer as its own middleware does, with no cap on attempts.
func awsAdaptive(url string, jobs int) int {
	mode, c := awsretry.NewAdaptiveMode(), newClient()
	together(quotaWorkers, jobs, func(int) {
		for attempt := 0; ; attempt++ {
			release := must(mode.GetAttemptToken(context.Background()))
			if c.try(http.MethodPost, url, "") == http.StatusOK {
				check(release(nil))
				return
			}
			check(release(&smithy.GenericAPIError{Code: "ThrottlingException"}))
			time.Sleep(backoff(attempt))
		}
	})
	return 0
}

func retryable(url string, jobs int) int {
	c := retryablehttp.NewClient()
	c.RetryMax, c.RetryWaitMin, c.RetryWaitMax, c.Logger = math.MaxInt, time.Second, 10*time.Second, nil
	together(quotaWorkers, jobs, func(int) { client{c.StandardClient()}.call(http.MethodPost, url, "") })
	return 0
}

func (l *lab) riverCalls(url string, jobs int) int {
	q, c := l.riverOnPostgres(quotaWorkers), newClient()
	defer q.close()
	q.submitBulk("", jobs)
	q.work(func() error {
		if c.try(http.MethodPost, url, "") != http.StatusOK {
			return errors.New("refused")
		}
		return nil
	})
	for !q.finished() {
		time.Sleep(time.Second)
	}
	return q.count("SELECT count(*) FROM river_job WHERE state = 'discarded'")
}
