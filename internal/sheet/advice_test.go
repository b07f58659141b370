package sheet

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

func ago(d time.Duration) time.Time { return time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC).Add(-d) }

func week(a store.Activity) evidence {
	return evidence{Activity: a, from: ago(units.Week), now: ago(0), summary: figures.Summarise(&a, ago(units.Week), ago(0))}
}

// took is n successes of 2^power nanoseconds: 30 is about a second, and 35 about 34.
func took(n int64, power int, a store.Activity) store.Activity {
	a.Times, a.Longest = map[int]int64{8 * power: n}, 1<<power
	return a
}

// wantAdvice takes "" for none, or else the code and a part of the text.
func wantAdvice(t *testing.T, name string, got []service.Advice, want string) {
	t.Helper()
	code, part, _ := strings.Cut(want, ": ")
	if want == "" && len(got) == 0 || len(got) == 1 && string(got[0].Code) == code && strings.Contains(got[0].Text, part) {
		return
	}
	t.Errorf("%s: %+v, want %q", name, got, want)
}

func TestQueueAdvice(t *testing.T) {
	// busy is so many minutes alike, but for a backlog that grows by a step in each.
	busy := func(minutes int, a store.Activity, level store.Level, growth int64) (q queueEvidence) {
		for range minutes {
			level.Queued += growth
			q.minutes = append(q.minutes, store.Cell{Activity: a, Level: level})
		}
		q.evidence, q.queue.Queued = week(store.Activity{}), level.Queued
		return q
	}
	refused := func(refusals, starts int64, queue service.Queue) queueEvidence {
		return queueEvidence{evidence: week(store.Activity{Starts: starts, Refusals: refusals}), queue: queue}
	}
	set := func(s service.QueueSetting) service.Queue { return service.Queue{Settings: []service.QueueSetting{s}} }
	since := func(d time.Duration) *service.Change { return &service.Change{At: ago(d)} }
	work, full := store.Activity{Starts: 60, Succeeded: 60}, store.Level{Queued: 5000, Running: 3, Concurrency: 3}

	for name, c := range map[string]struct {
		queueEvidence
		want string
	}{
		"refused": {refused(120, 1000, service.Queue{LearnedPerSecond: 4}),
			"slow_down: 12% of starts were refused in the last 7d, and the provider accepts about 4 a second. Set `min_delay: 260ms`."},
		"a slow provider":        {refused(120, 1000, service.Queue{LearnedPerSecond: 0.05}), "slow_down: 3 a minute. Set `min_delay: 21s`."},
		"few refusals":           {refused(9, 20, service.Queue{LearnedPerSecond: 4}), ""},
		"a small share refused":  {refused(100, 10_000, service.Queue{LearnedPerSecond: 4}), ""},
		"already that slow":      {refused(120, 1000, service.Queue{LearnedPerSecond: 4, LimitPerSecond: 4}), ""},
		"no pace is known":       {refused(120, 1000, set(service.QueueSetting{Name: "adaptive", Value: "false"})), "turn_on_adaptive: `adaptive: true`"},
		"slots full":             {busy(10, work, full, 0), "raise_concurrency: `concurrency: 6`"},
		"slots full for a while": {busy(9, work, full, 0), ""},
		"slots full of errors":   {busy(10, store.Activity{Starts: 60, Succeeded: 50, Errors: 10}, full, 0), ""},
		"slots full and refused": {busy(10, store.Activity{Starts: 60, Succeeded: 59, Refusals: 1}, full, 0), ""},
		"at its pace":            {busy(10, work, store.Level{Queued: 7200, Limit: 1}, 0), "raise_pace: limit of 1 a second for 10 minutes with no refusal, and its 7200 queued jobs need 2h more"},
		"at its pace, near done": {busy(10, work, store.Level{Queued: 100, Limit: 1}, 0), ""},
		"falling behind":         {busy(31, work, store.Level{Limit: 1}, 10), "backlog_growing: 1800 ended and the backlog went from 10 to 310"},
		"jobs dated for later":   {busy(31, work, store.Level{Limit: 100, Concurrency: 3}, 10), ""},
		"forgotten":              {refused(0, 0, service.Queue{Queued: 4, Paused: since(5 * time.Hour)}), "still_paused: for 5h"},
		"just paused":            {refused(0, 0, service.Queue{Queued: 4, Paused: since(time.Minute)}), ""},
		"an old override":        {refused(0, 0, set(service.QueueSetting{Name: "concurrency", Value: "2", File: "3", Override: since(9 * units.Day)})), "keep_override: for 9d"},
		"a new override":         {refused(0, 0, set(service.QueueSetting{Name: "concurrency", Value: "2", File: "3", Override: since(units.Day)})), ""},
	} {
		wantAdvice(t, name, c.advice(), c.want)
	}
}

func TestHookAdvice(t *testing.T) {
	hook := func(a store.Activity) hookEvidence {
		h := hookEvidence{evidence: week(a)}
		h.hook.Timeout, h.hook.Retry.Attempts, h.hook.Errors = "1m", 3, []service.ErrorKind{{Kind: "http 400"}}
		return h
	}
	scheduled := func(late, timely int, changed time.Time) hookEvidence {
		h := hook(store.Activity{})
		run := store.ScheduleRun{State: job.Succeeded, Started: ago(30 * units.Day), Took: 70 * time.Minute}
		h.runs, h.changedAt = append(slices.Repeat([]store.ScheduleRun{run}, timely), store.ScheduleRun{Skipped: "overlap"}), changed
		run.Overran = true
		h.runs = append(h.runs, slices.Repeat([]store.ScheduleRun{run}, late)...)
		return h
	}
	for name, c := range map[string]struct {
		hookEvidence
		want string
	}{
		"often failing":     {hook(store.Activity{Succeeded: 90, Failed: 10}), "mend_failures: 10 of 100 jobs (10%) failed in the last 7d. The commonest error is “http 400”"},
		"mostly failing":    {hook(store.Activity{Succeeded: 1, Failed: 3}), "mend_failures: 3 of 4"},
		"failed twice":      {hook(store.Activity{Failed: 2}), ""},
		"seldom failing":    {hook(store.Activity{Succeeded: 9000, Failed: 50}), ""},
		"retries work":      {hook(store.Activity{Succeeded: 900, Recovered: 40, Failed: 4, Exhausted: 4}), "retry_more: `retry.attempts: 5`"},
		"retries seldom do": {hook(store.Activity{Succeeded: 900, Recovered: 40, Refusals: 38, Failed: 4, Exhausted: 4}), ""},
		"slow":              {hook(took(30, 35, store.Activity{Starts: 34, Timeouts: 4})), "raise_timeout: successes take 34s. Set `timeout: 2m`."},
		"hanging":           {hook(took(30, 30, store.Activity{Starts: 34, Timeouts: 4})), "lower_timeout: `timeout: 5s`"},
		"never succeeding":  {hook(store.Activity{Starts: 4, Timeouts: 4}), ""},
		"overrunning":       {scheduled(3, 2, time.Time{}), "schedule_overruns: 3 of its last 5 scheduled runs"},
		"overran long ago":  {scheduled(5, 8, time.Time{}), ""},
		"changed since":     {scheduled(3, 2, ago(20*units.Day)), ""},
	} {
		wantAdvice(t, name, c.advice(), c.want)
	}
}
