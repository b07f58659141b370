package provider_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/provider"
	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/retry"
)

const sec = time.Second

var now = time.Unix(1_800_000_000, 0)

// quotas takes headers as "Name: value" lines.
func quotas(headers string) []gate.Quota {
	header := http.Header{}
	for line := range strings.Lines(headers) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header.Add(name, value)
	}
	return parse.Quotas(header, now)
}

var headerForms = map[string][]gate.Quota{
	`RateLimit: "burst";r=50;t=30
	 RateLimit: "bytes";r=9;pk=:YQ==:, "slots";r=1
	 RateLimit-Policy: "burst";q=100;w=60,"bytes";q=1000;qu="content-bytes","slots";q=2;qu="concurrent-requests"`: {
		{Limit: 100, Remaining: 50, Reset: 30 * sec, Window: 60 * sec}, {Cost: true, Limit: 1000, Remaining: 9},
	},
	"RateLimit: limit=100, remaining=0, reset=30\nRateLimit-Policy: 100;w=60":          {{Limit: 100, Reset: 30 * sec, Window: 60 * sec}},
	"RateLimit-Limit: 10, 10;w=1\nRateLimit-Remaining: 9\nRateLimit-Reset: 1":          {{Limit: 10, Remaining: 9, Reset: sec, Window: sec}},
	"x-ratelimit-limit: 5000\nx-ratelimit-remaining: 7\nx-ratelimit-reset: 1800000090": {{Limit: 5000, Remaining: 7, Reset: 90 * sec}},
	"x-ratelimit-remaining: 7\nx-ratelimit-reset: 1800000090000":                       {{Remaining: 7, Reset: 90 * sec}},
	`x-ratelimit-remaining-requests: 59
	 x-ratelimit-reset-requests: 20ms
	 x-ratelimit-remaining-tokens: 900
	 x-ratelimit-reset-tokens: 6m0s`: {{Remaining: 59, Reset: sec / 50}, {Cost: true, Remaining: 900, Reset: 360 * sec}},
	`anthropic-ratelimit-input-tokens-remaining: 3000
	 anthropic-ratelimit-input-tokens-reset: 2027-01-15T08:00:12Z`: {{Cost: true, Remaining: 3000, Reset: 12 * sec}},
	"x-ratelimit-remaining: 7\nx-ratelimit-reset: soon": {{Remaining: 7}},
	"x-ratelimit-remaining: -1\nRateLimit: nonsense":    nil,
}

func TestQuotas(t *testing.T) {
	for headers, want := range headerForms {
		if got := quotas(headers); !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %+v\nwant %+v", headers, got, want)
		}
	}
}

func FuzzQuotas(f *testing.F) {
	for headers := range headerForms {
		f.Add(headers)
	}
	f.Fuzz(func(t *testing.T, headers string) {
		found := quotas(headers)
		for _, q := range found {
			if q.Limit < 0 || q.Remaining < 0 || q.Reset < 0 || q.Window < 0 {
				t.Errorf("got %+v", q)
			}
		}
		// Whatever they say, they stop a queue for little more than the longest pause.
		var state gate.State
		limits, at := gate.Limits{Adaptive: true}, now
		for range 3 {
			state.Start(limits, at, 1)
			state.Settle(limits, at.Add(sec), gate.Reply{Answer: gate.Accepted, Started: at, Quotas: found, Reserved: 1, Spent: 1})
			next := state.Opening(limits, at.Add(sec), 1).At
			if _, err := json.Marshal(state); err != nil || next.Sub(at) > gate.LongestPause+time.Minute {
				t.Fatalf("%+v held the queue for %s, or cannot be stored: %v", found, next.Sub(at), err)
			}
			at = next
		}
	})
}

func TestParseWait(t *testing.T) {
	for text, want := range map[string]time.Duration{"30s": 30 * sec, "30\n": 30 * sec, "0.5": sec / 2, "0": 0, "1e99": gate.LongestPause} {
		if got, ok := provider.ParseWait(text); !ok || got != want {
			t.Errorf("%q: got %s, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "-1", "-1s", "NaN", "Inf", "soon"} {
		if got, ok := provider.ParseWait(text); ok {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestGuess(t *testing.T) {
	const throttled, transient = retry.VerdictThrottled, retry.VerdictTransient
	for output, want := range map[string]retry.Error{
		"curl: (22) The requested URL returned error: 429": {Verdict: throttled},
		"HTTP/1.1 429\r\n": {Verdict: throttled},
		"openai.RateLimitError: Error code: 429 - Please try again in 1.5s.\n": {Verdict: throttled, After: 1500 * time.Millisecond},
		"Rate limit exceeded, retry after 20 seconds":                          {Verdict: throttled, After: 20 * sec},
		"Rate limit exceeded, try again in 20 minutes":                         {Verdict: throttled},
		"curl: (7) Failed to connect to localhost port 6333":                   {Verdict: transient},
		"429 Too Many Requests\nError: connect ECONNREFUSED 127.0.0.1:80":      {Verdict: transient},
		"upstream answered with status 503":                                    {Verdict: transient},

		"commit a429f00 is bad":                          {},
		`File "x.py", line 429, in main`:                 {},
		"main.go:429: undefined: rateLimit":              {},
		"429 tests failed":                               {},
		"status 4290":                                    {},
		"--- FAIL: TestRateLimit":                        {},
		"HTTP 429\n" + strings.Repeat("recovered\n", 20): {},
	} {
		var got retry.Error
		if guess := provider.Guess(output); guess != nil {
			if got = (retry.Error{Verdict: guess.Verdict, After: guess.After}); !guess.Guessed {
				t.Errorf("%q: not marked as a guess", output)
			}
		}
		if got != want {
			t.Errorf("%q: got %q after %s", output, got.Verdict, got.After)
		}
	}
}

func FuzzGuess(f *testing.F) {
	for _, seed := range []string{"HTTP 429: try again in 1m30s", "rate limited, retry_after=2.5,", "\x1b[31mconnection refused\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		guess := provider.Guess(output)
		if guess == nil {
			return
		}
		message := guess.Error()
		if !guess.Guessed || guess.After < 0 || guess.After > gate.LongestPause ||
			len(message) > 400 || !utf8.ValidString(message) || strings.ContainsFunc(message, unicode.IsControl) {
			t.Errorf("guessed %+v, saying %q", *guess, message)
		}
		if provider.Guess(output+strings.Repeat("\nall is well", 10)) != nil {
			t.Error("a sign that ten lines follow was believed")
		}
	})
}
