package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/ecluse/ecluse/internal/must"
)

const quotaWorkers = 10

// caller makes some jobs' calls to a URL, and returns how many jobs failed.
type caller struct {
	name, says string
	run        func(url string, jobs int) int
}

// quota runs everything at once and a single time, since it mostly waits: it takes over five minutes.
// It draws the plot in the docs again.
func quota(l *lab) {
	l.binary()
	l.postgres()
	ourJobs := func(url string, jobs int) int {
		return l.project(fmt.Sprintf("queues: {q: {concurrency: %d}}\nhooks: {job: {queue: q, http: {url: %q}}}", quotaWorkers, url)).submit(jobs)
	}
	everywhere := []caller{
		{ours, saysNothing, ourJobs}, {"AWS SDK, adaptive", saysNothing, awsAdaptive}, {ours, saysHeaders, ourJobs}, {ours, saysRetryAfter, ourJobs},
	}
	first := slices.Concat(everywhere, []caller{
		{"go-retryablehttp", saysNothing, retryable}, {"go-retryablehttp", saysRetryAfter, retryable},
		{"River, 3 attempts", saysNothing, l.riverCalls},
		{"BullMQ, 3 attempts", saysNothing, func(url string, jobs int) int { return int(l.bullMQ("quota", jobs, url).run()[0]) }},
	})
	trials := []*trial{
		{bucket: bucket{50, 10, 20 * time.Millisecond, 2000}, callers: first},
		{bucket: bucket{50, 10, 20 * time.Millisecond, 15_000}, callers: everywhere},
		{bucket: bucket{2, 2, 500 * time.Millisecond, 400}, callers: everywhere},
		// These start apart, so that none is short of a core.
		{bucket: bucket{300, 50, 20 * time.Millisecond, 30_000}, callers: everywhere, apart: time.Minute},
	}
	together(len(trials), len(trials), func(i int) { trials[i].run() })
	for _, t := range trials {
		table{title: t.title(), columns: []string{"Loss", "% of the quota used", "429s per 100 jobs", "Jobs failed"}}.print(t.results)
	}
	must.Do(os.WriteFile("../docs/pace.svg", []byte(plot([]panel{trials[0].panel(), trials[3].panel()})), 0o644))
}

// trial gives each caller a provider of its own.
type trial struct {
	bucket
	callers   []caller
	apart     time.Duration
	providers []*provider
	results   []result
}

func (t *trial) title() string {
	return fmt.Sprintf("%g a second, %s jobs", t.perSecond, format(float64(t.jobs)))
}

func (t *trial) run() {
	t.providers, t.results = make([]*provider, len(t.callers)), make([]result, len(t.callers))
	together(len(t.callers), len(t.callers), func(i int) {
		c := t.callers[i]
		t.providers[i] = &provider{bucket: t.bucket, says: c.says}
		site := httptest.NewServer(t.providers[i])
		defer site.Close()
		time.Sleep(time.Duration(i) * t.apart)
		t.results[i] = result{c.name + ": " + c.says, t.providers[i].score(c.run(site.URL, t.jobs))}
	})
}

func (t *trial) panel() panel {
	p := panel{title: "Calls a second against a quota of " + t.title(), quota: t.perSecond}
	for i, c := range t.callers[:2] {
		p.curves = append(p.curves, result{c.name, t.providers[i].calls})
	}
	return p
}

// awsAdaptive drives the SDK's retryer as its own middleware does, with no cap on attempts.
func awsAdaptive(url string, jobs int) int {
	mode, c := awsretry.NewAdaptiveMode(), newClient()
	together(quotaWorkers, jobs, func(int) {
		for attempt := 0; ; attempt++ {
			release := must.Get(mode.GetAttemptToken(context.Background()))
			if c.try(http.MethodPost, url, "") == http.StatusOK {
				must.Do(release(nil))
				return
			}
			must.Do(release(&smithy.GenericAPIError{Code: "ThrottlingException"}))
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
	q, c := l.riverOnPostgres(layout{Workers: quotaWorkers}), newClient()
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
