package paced_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/paced"
	"github.com/ecluse/ecluse/retry"
)

// openGate admits everything, and keeps what it is told.
type openGate struct {
	mu      sync.Mutex
	held    int
	replies []gate.Reply
}

func (g *openGate) Acquire(ctx context.Context, _ int64) (paced.Permit, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	g.held++
	return g, nil
}

func (g *openGate) Done(reply gate.Reply) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held--
	g.replies = append(g.replies, reply)
}

func (g *openGate) answers() (answers []gate.Answer) {
	for _, reply := range g.replies {
		answers = append(answers, reply.Answer)
	}
	return answers
}

func (g *openGate) transport(base http.RoundTripper) paced.Transport {
	policy := retry.Default()
	policy.Base = 0
	return paced.Transport{Gate: g, Policy: policy, Base: base}
}

type baseFunc func(*http.Request) (*http.Response, error)

func (f baseFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answering(kind string, body io.Reader) baseFunc {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {kind}}, Body: io.NopCloser(body)}, nil
	}
}

// once is a request whose body can be read only once.
func once(ctx context.Context, method, url, body string) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, method, url, io.MultiReader(strings.NewReader(body)))
	return request
}

func fetch(t *testing.T, transport http.RoundTripper, request *http.Request) (int, string) {
	t.Helper()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

func TestWhatIsRetried(t *testing.T) {
	const hangUp = 0
	for name, c := range map[string]struct {
		method, key string
		statuses    []int
		want        []gate.Answer
	}{
		"a refused POST":         {"POST", "", []int{429, 429, 429, 429, 200}, []gate.Answer{gate.Refused, gate.Refused, gate.Refused, gate.Refused, gate.Accepted}},
		"a blocked POST":         {"POST", "", []int{402, 200}, []gate.Answer{gate.Blocked, gate.Accepted}},
		"not a failed POST":      {"POST", "", []int{503}, []gate.Answer{gate.Unavailable}},
		"not a POST cut short":   {"POST", "", []int{hangUp}, []gate.Answer{gate.Unavailable}},
		"a POST with a key":      {"POST", "k", []int{503, 200}, []gate.Answer{gate.Unavailable, gate.Accepted}},
		"a PUT cut short":        {"PUT", "", []int{hangUp, 200}, []gate.Answer{gate.Unavailable, gate.Accepted}},
		"a PUT, three times":     {"PUT", "", []int{500, 502, 503}, []gate.Answer{gate.Unavailable, gate.Unavailable, gate.Unavailable}},
		"not the caller's fault": {"PUT", "", []int{404}, []gate.Answer{gate.Silent}},
		"not a redirect":         {"PUT", "", []int{307}, []gate.Answer{gate.Accepted}},
	} {
		t.Run(name, func(t *testing.T) {
			statuses := make(chan int, len(c.statuses))
			for _, status := range c.statuses {
				statuses <- status
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				status := <-statuses
				if status == hangUp {
					panic(http.ErrAbortHandler)
				}
				w.WriteHeader(status)
				_, _ = w.Write(body)
			}))
			defer server.Close()
			request := once(t.Context(), c.method, server.URL, "payload")
			if c.key != "" {
				request.Header.Set("Idempotency-Key", c.key)
			}
			var g openGate
			status, body := fetch(t, g.transport(server.Client().Transport), request)
			if status != c.statuses[len(c.statuses)-1] || status != hangUp && body != "payload" {
				t.Errorf("got %d %q", status, body)
			}
			if !slices.Equal(g.answers(), c.want) || g.held != 0 {
				t.Errorf("the gate heard %v and holds %d, want %v and 0", g.answers(), g.held, c.want)
			}
		})
	}
}

func TestAPostThatWasNeverSentIsRetried(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	var g openGate
	transport := g.transport(server.Client().Transport)
	transport.Cost = 7
	if status, _ := fetch(t, transport, once(t.Context(), "POST", server.URL, "payload")); status != 0 {
		t.Fatalf("got status %d from a closed server", status)
	}
	if len(g.replies) != 3 || g.replies[0].Spent != 0 || g.replies[0].Job != g.replies[2].Job {
		t.Errorf("the gate heard %+v, want three free attempts of one job", g.replies)
	}
}

func TestABodyTooLargeToKeepIsSentWholeAndOnce(t *testing.T) {
	var g openGate
	var received int64
	status, _ := fetch(t, g.transport(baseFunc(func(r *http.Request) (*http.Response, error) {
		n, err := io.Copy(io.Discard, r.Body)
		received += n
		return &http.Response{StatusCode: http.StatusTooManyRequests}, err
	})), once(t.Context(), "PUT", "http://example.com", strings.Repeat("x", paced.LargestReplay+5)))
	if status != http.StatusTooManyRequests || received != paced.LargestReplay+5 {
		t.Errorf("got %d after sending %d bytes", status, received)
	}
}

func TestACompressedRefusalIsUnderstood(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, `{"__type":"ThrottlingException"}`)
	_ = writer.Close()
	var g openGate
	fetch(t, g.transport(baseFunc(func(*http.Request) (*http.Response, error) {
		if len(g.replies) > 0 {
			return &http.Response{StatusCode: http.StatusOK}, nil
		}
		return &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{"Content-Encoding": {"gzip"}}, Body: io.NopCloser(&packed)}, nil
	})), once(t.Context(), "POST", "http://example.com", "{}"))
	if want := []gate.Answer{gate.Refused, gate.Accepted}; !slices.Equal(g.answers(), want) {
		t.Errorf("the gate heard %v, want %v", g.answers(), want)
	}
}

func TestTheSlotLastsAsLongAsTheBody(t *testing.T) {
	for name, end := range map[string]func(io.ReadCloser, context.CancelFunc){
		"closed":    func(body io.ReadCloser, _ context.CancelFunc) { _ = body.Close() },
		"read":      func(body io.ReadCloser, _ context.CancelFunc) { _, _ = io.ReadAll(body) },
		"cancelled": func(_ io.ReadCloser, cancel context.CancelFunc) { cancel() },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var g openGate
			response, err := g.transport(answering("text/plain", strings.NewReader("ok"))).RoundTrip(once(ctx, "GET", "http://example.com", ""))
			if err != nil || g.held != 1 {
				t.Fatalf("%s: holds %d, error %v", name, g.held, err)
			}
			end(response.Body, cancel)
			synctest.Wait()
			released := g.held == 0
			if _ = response.Body.Close(); !released || len(g.replies) != 1 {
				t.Errorf("%s: released %v, with %d replies", name, released, len(g.replies))
			}
		})
	}
}

func TestACancelledCallSaysNothingOfTheProvider(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var g openGate
	fetch(t, g.transport(baseFunc(func(*http.Request) (*http.Response, error) {
		cancel()
		return nil, retry.Transient(errors.New("cut short"))
	})), once(ctx, "GET", "http://example.com", ""))
	if want := []gate.Answer{gate.Silent}; !slices.Equal(g.answers(), want) {
		t.Errorf("the gate heard %v, want %v", g.answers(), want)
	}
}

func TestTokensAreEstimatedThenCorrected(t *testing.T) {
	const stream, unchanged = "text/event-stream", -1
	call := `{"model":"m","max_tokens":500,"messages":[{"role":"user","content":[{"text":"` + strings.Repeat("word ", 800) +
		`"},{"url":"data:image/png;base64,` + strings.Repeat("A", 100_000) + `"}]}]}`
	for name, c := range map[string]struct {
		kind, reply string
		spent       int64
	}{
		"OpenAI":           {"application/json", `{"usage" : {"prompt_tokens":9,"total_tokens":30,"prompt_tokens_details":{"cached_tokens":1}}}`, 30},
		"OpenAI, streamed": {stream, "data: {\"usage\":null}\n\ndata: {\"usage\":{\"total_tokens\":41}}\n\ndata: [DONE]\n\n", 41},
		"Anthropic":        {"application/json", `{"usage":{"input_tokens":5,"cache_read_input_tokens":100,"output_tokens":7}}`, 112},
		"Anthropic, streamed": {stream, "data: {\"message\":{\"usage\":{\"input_tokens\":25,\"output_tokens\":1}}}\n\n" +
			"data: {\"usage\":{\"output_tokens\":15}}\n\n", 40},
		"Anthropic, cut short": {stream, "data: {\"message\":{\"usage\":{\"input_tokens\":25,\"output_tokens\":1}}}\n\n", unchanged},
		"Gemini":               {"application/json", `{"usageMetadata":{"totalTokenCount":12}}`, 12},
		"usage as mere text":   {"application/json", `{"content":"\"usage\": {\"total_tokens\": 1}","tags":["usage"]}`, unchanged},
		"a negative usage":     {"application/json", `{"usage":{"total_tokens":-5}}`, unchanged},
	} {
		for _, reader := range []io.Reader{strings.NewReader(c.reply), iotest.OneByteReader(strings.NewReader(c.reply))} {
			var g openGate
			_, body := fetch(t, g.transport(answering(c.kind, reader)), once(t.Context(), "POST", "http://example.com", call))
			reply, want := g.replies[0], c.spent
			if want == unchanged {
				want = reply.Reserved
			}
			if body != c.reply || reply.Reserved < 3000 || reply.Reserved > 3050 || reply.Spent != want {
				t.Errorf("%s: reserved %d and spent %d, want about 3000 and %d", name, reply.Reserved, reply.Spent, want)
			}
		}
	}
}

func TestOtherCallsCostNothing(t *testing.T) {
	var g openGate
	reply := strings.NewReader(`{"usage":{"total_tokens":30}}`)
	fetch(t, g.transport(answering("application/json", reply)), once(t.Context(), "POST", "http://example.com", `{"model":"roadster"}`))
	if got := g.replies[0]; got.Reserved != 0 || got.Spent != 0 {
		t.Errorf("reserved %d and spent %d", got.Reserved, got.Spent)
	}
}
