// Package modeltest is an OpenAI-compatible server for tests. It keeps to the
// limits and the error shapes that OpenAI documents.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/model"
)

// Key is the only API key that a Provider takes.
const Key = "sk-test-0123456789abcdef"

// Options say how a Provider behaves.
type Options struct {
	// Requests and Tokens are allowed in any Window. Zero is no limit.
	Requests, Tokens int
	Window           time.Duration
	// Dimensions is the length of a vector, 64 by default.
	Dimensions int
	// Decimals makes it ignore a wish for base64.
	Decimals bool
	// Chat answers a conversation.
	Chat func(Conversation) Reply
	// Before sees each request, by its number from 1. It may wait, or answer in the provider's place.
	Before func(n int, w http.ResponseWriter, r *http.Request) (answered bool)
}

// Call is a request that was served, and so paid for.
type Call struct {
	At     time.Time
	Tokens int
	// Texts is set for embeddings, and Conversation for a chat.
	Texts        []string
	Conversation Conversation
}

// Provider is a running server.
type Provider struct {
	// URL ends with /v1.
	URL string

	options           Options
	mu                sync.Mutex
	calls             []Call
	requests, refused int
}

// New starts a provider that lasts as long as the test.
func New(t testing.TB, options Options) *Provider {
	p := &Provider{options: options}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/embeddings", p.handler(p.embed))
	routes.Handle("POST /v1/chat/completions", p.handler(p.chat))
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	p.URL = server.URL + "/v1"
	return p
}

// Client calls the provider with no gateway between.
func (p *Provider) Client() model.Client {
	return model.Client{URL: p.URL, Token: Key, Sender: http.DefaultTransport}
}

// Calls lists what has been served so far.
func (p *Provider) Calls() []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.calls)
}

// Refused counts the requests that were over the quota.
func (p *Provider) Refused() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refused
}

// Fail answers with an error in OpenAI's shape. It returns true, for Options.Before.
func Fail(w http.ResponseWriter, status int, code, message string) bool {
	kind := "invalid_request_error"
	switch {
	case code == "insufficient_quota":
		kind = code
	case status == http.StatusTooManyRequests:
		kind = "requests"
	case status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	send(w, status, map[string]any{"error": map[string]any{"message": message, "type": kind, "param": nil, "code": code}})
	return true
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The caller may have gone.
}

// handler serves an endpoint, which returns what a request costs, and its reply or why it is invalid.
func (p *Provider) handler(endpoint func(body []byte) (Call, any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.requests++
		n, arrived := p.requests, time.Now()
		p.mu.Unlock()
		body, _ := io.ReadAll(r.Body) // A part of one is invalid.
		if given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); given != Key {
			Fail(w, http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+given)
			return
		}
		if p.options.Before != nil && p.options.Before(n, w, r) {
			return
		}
		call, reply, err := endpoint(body)
		if call.At = arrived; err != nil {
			Fail(w, http.StatusBadRequest, "", err.Error())
		} else if p.admit(w, call) {
			send(w, http.StatusOK, reply)
		}
	}
}

func (p *Provider) admit(w http.ResponseWriter, call Call) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	quota := p.options
	requests, tokens, wait := 1, call.Tokens, quota.Window
	for _, past := range p.calls {
		if left := past.At.Add(quota.Window).Sub(call.At); left > 0 {
			requests, tokens, wait = requests+1, tokens+past.Tokens, min(wait, left)
		}
	}
	switch {
	case quota.Tokens > 0 && call.Tokens > quota.Tokens:
		Fail(w, http.StatusTooManyRequests, "rate_limit_exceeded",
			fmt.Sprintf("Request too large: Limit %d, Requested %d.", quota.Tokens, call.Tokens))
	case quota.Tokens > 0 && tokens > quota.Tokens, quota.Requests > 0 && requests > quota.Requests:
		w.Header().Set("Retry-After-Ms", strconv.FormatInt(wait.Milliseconds()+1, 10))
		Fail(w, http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached.")
	default:
		p.calls = append(p.calls, call)
		return true
	}
	p.refused++
	return false
}

// tokensIn gives each word a token for every four bytes, or part of four. No
// estimate from a text's length alone gets that right.
func tokensIn(text string) (tokens int) {
	for word := range strings.FieldsSeq(text) {
		tokens += (len(word) + 3) / 4
	}
	return tokens
}
