package retry_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ecluse/ecluse/retry"
)

const (
	throttled, transient = retry.VerdictThrottled, retry.VerdictTransient
	blocked, permanent   = retry.VerdictBlocked, retry.VerdictPermanent
	sec                  = time.Second
)

// judge takes headers as "Name: value" lines.
func judge(status int, headers, body string) *retry.Error {
	response := &http.Response{StatusCode: status, Header: http.Header{}}
	for line := range strings.Lines(headers) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		response.Header.Add(name, value)
	}
	return retry.Judge(retry.JudgeResponse(response, []byte(body)))
}

// The clock reads midnight on 1 January 2000, UTC, which is 946684800.
var replies = []struct {
	name          string
	status        int
	headers, body string
	verdict       retry.Verdict
	wait          time.Duration
	says          string
}{
	{"bare", 429, "", "", throttled, 0, "HTTP 429 Too Many Requests"},
	{"seconds", 429, "Retry-After: 120", "", throttled, 120 * sec, ""},
	{"decimal seconds", 429, "Retry-After: 1.5", "", throttled, 1500 * time.Millisecond, ""},
	{"milliseconds first", 429, "Retry-After: 2\nRetry-After-Ms: 1250", "", throttled, 1250 * time.Millisecond, ""},
	{"a date", 429, "Retry-After: Sat, 01 Jan 2000 00:00:30 GMT", "", throttled, 30 * sec, ""},
	{"a date on another clock", 429, "Date: Wed, 21 Oct 2015 07:27:00 GMT\nRetry-After: Wed, 21 Oct 2015 07:28:00 GMT", "", throttled, 60 * sec, ""},
	{"a past date", 429, "Retry-After: Fri, 31 Dec 1999 00:00:00 GMT", "", throttled, 0, ""},
	{"an absurd wait", 429, "Retry-After: 99999999", "", throttled, 24 * time.Hour, "cut to 1d"},
	{"an overflowing wait", 429, "Retry-After: 1e300", "", throttled, 24 * time.Hour, "cut to 1d"},
	{"a negative wait", 429, "Retry-After: -5", "", throttled, 0, `ignored the Retry-After "-5"`},
	{"a malformed wait", 429, "Retry-After: NaN", "", throttled, 0, `"NaN"`},
	{"IETF", 429, `RateLimit: "burst";r=0;t=30, "daily";r=5;t=9000`, "", throttled, 30 * sec, ""},
	{"IETF, earlier", 429, "RateLimit: limit=100, remaining=0, reset=12", "", throttled, 12 * sec, ""},

	{"GitHub primary", 403, "Date: Wed, 21 Oct 2015 07:28:00 GMT\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 1445412570", "", throttled, 90 * sec, ""},
	{"GitHub secondary", 403, "X-RateLimit-Remaining: 40", `{"message":"You have exceeded a secondary rate limit."}`, throttled, 60 * sec, ""},
	{"GitHub forbidden", 403, "X-RateLimit-Remaining: 40", `{"message":"Resource not accessible"}`, permanent, 0, "Resource not accessible"},
	{"GitLab", 429, "X-Gitlab-Meta: {}", "Retry later", throttled, 60 * sec, "Retry later"},

	{"OpenAI", 429, "X-RateLimit-Remaining-Requests: 3\nX-RateLimit-Reset-Requests: 9m\nX-RateLimit-Remaining-Tokens: 0\nX-RateLimit-Reset-Tokens: 6m0s", `{"error":{"code":"rate_limit_exceeded"}}`, throttled, 360 * sec, ""},
	{"OpenAI billing", 429, "X-Should-Retry: false", `{"error":{"type":"insufficient_quota","code":null}}`, blocked, 0, ""},
	{"OpenAI spend cap", 429, "", "\uFEFF" + `{"error":{"code":"project_spend_limit_exceeded"}}`, blocked, 0, ""},
	{"OpenAI too large", 429, "", `{"error":{"code":"rate_limit_exceeded","message":"Request too large for m"}}`, permanent, 0, ""},
	{"Anthropic", 429, "Retry-After: 7", `{"type":"error","error":{"type":"rate_limit_error"}}`, throttled, 7 * sec, ""},
	{"Anthropic tier cap", 429, "", `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, blocked, 0, ""},
	{"Anthropic own cap", 400, "", `{"error":{"type":"invalid_request_error","message":"You have reached your specified API usage limits."}}`, blocked, 0, ""},
	{"Anthropic bad request", 400, "", `{"error":{"type":"invalid_request_error","message":"max_tokens: required"}}`, permanent, 0, ""},
	{"Anthropic overloaded", 529, "", `{"error":{"type":"overloaded_error"}}`, transient, 0, "HTTP 529"},
	{"told to retry", 409, "X-Should-Retry: true", "", transient, 0, ""},
	{"told not to", 500, "X-Should-Retry: false", "", permanent, 0, ""},

	{"Gemini", 429, "", `[{"error":{"code":429,"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED","details":[{"retryDelay":"34s"}]}}]`, throttled, 35 * sec, ""},
	{"Gemini, no detail", 429, "", `{"error":{"code":429,"status":"RESOURCE_EXHAUSTED"}}`, throttled, 60 * sec, ""},
	{"Gemini daily", 429, "", `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]},{"retryDelay":"3s"}]}}`, throttled, 8 * time.Hour, ""},
	{"older Google", 403, "", `{"error":{"errors":[{"reason":"userRateLimitExceeded"}]}}`, throttled, 0, ""},
	{"AWS header", 400, "X-Amzn-ErrorType: ThrottlingException:http://example.com/", "", throttled, 0, ""},
	{"AWS JSON", 400, "", `{"__type":"com.example#ProvisionedThroughputExceededException"}`, throttled, 0, ""},
	{"AWS XML", 503, "", `<?xml version="1.0"?><Error><Code>SlowDown</Code><Message>Reduce</Message></Error>`, throttled, 0, "Reduce"},
	{"AWS timeout", 400, "", `<Error><Code>RequestTimeout</Code></Error>`, transient, 0, ""},
	{"Discord", 429, "", `{"retry_after":64.5,"global":false}`, throttled, 64500 * time.Millisecond, ""},
	{"Discord reset", 429, "X-RateLimit-Remaining: 0\nX-RateLimit-Reset-After: 2.5", "", throttled, 2500 * time.Millisecond, ""},
	{"Qdrant full", 507, "", `{"status":{"error":"no space"}}`, blocked, 0, "no space"},
	{"Pinecone monthly", 429, "", `{"message":"You've reached your write unit limit for the current month"}`, blocked, 0, ""},

	{"timeout", 408, "", "", transient, 0, ""},
	{"unavailable", 503, "Retry-After: 5", "<html><title>Back soon</title><body>…", transient, 5 * sec, "Back soon"},
	{"not found", 404, "Retry-After: 5", "no\x1b[2J\nsuch thing", permanent, 0, "no [2J such thing"},
	{"a redirect", 302, "", "", permanent, 0, ""},
}

func TestJudgeResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if failure := judge(204, "X-RateLimit-Remaining: 0", ""); failure != nil {
			t.Errorf("a success was judged %v", failure)
		}
		for _, c := range replies {
			got := judge(c.status, c.headers, c.body)
			if got.Verdict != c.verdict || got.After != c.wait || !strings.Contains(got.Error(), c.says) {
				t.Errorf("%s: got %s after %s (%v), want %s after %s (%s)", c.name, got.Verdict, got.After, got, c.verdict, c.wait, c.says)
			}
		}
	})
}

func FuzzJudgeResponse(f *testing.F) {
	for _, c := range replies {
		f.Add(c.headers, c.body)
	}
	f.Fuzz(func(t *testing.T, headers, body string) {
		got := judge(429, headers, body)
		message := got.Error()
		if got.After < 0 || got.After > 24*time.Hour {
			t.Errorf("waits %s", got.After)
		}
		if len(message) > 2000 || !utf8.ValidString(message) || strings.ContainsFunc(message, unicode.IsControl) {
			t.Errorf("says %q", message)
		}
	})
}
