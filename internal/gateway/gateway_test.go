package gateway_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/app"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/service"
)

const key = "sk-real-provider-key"

type rig struct {
	t      *testing.T
	app    *app.App
	server *httptest.Server
	token  string
	// calls counts those that reached the provider.
	calls atomic.Int64
}

func newRig(t *testing.T, limits string, provider http.HandlerFunc) *rig {
	r := &rig{t: t}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.calls.Add(1)
		provider(w, request)
	}))
	t.Cleanup(upstream.Close)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"p.yaml": fmt.Sprintf("project: p\nqueues:\n  api:\n    %s\n    retry: {base: 1ms}\n    upstream:\n      url: %s/v1\n"+
			"      headers:\n        Authorization: Bearer ${KEY}\n  basic:\n    upstream:\n      url: http://${KEY}@%s\n"+
			"hooks: {h: {run: 'true'}}\n", limits, upstream.URL, upstream.Listener.Addr()),
		"other.yaml": "project: other\nhooks: {h: {run: 'true'}}\n",
	} {
		r.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var err error
	r.app, err = app.Open(t.Context(), app.Options{Configs: []string{dir}, Serve: true, LookupEnv: func(string) (string, bool) { return key, true }})
	r.check(err)
	t.Cleanup(func() { r.check(r.app.Close(context.Background())) })
	r.server = httptest.NewServer(r.app.Gateway(r.app))
	t.Cleanup(r.server.Close)
	r.token = r.tokenFor(service.Caller{Name: "script", Role: service.Operator, Project: "p"})
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) tokenFor(caller service.Caller) string {
	token, err := r.app.CreateToken(r.t.Context(), caller)
	r.check(err)
	return token.Secret
}

// open writes the request by hand, so that no client tidies its path.
func (r *rig) open(method, target, headers, body string) *http.Response {
	conn, err := net.Dial("tcp", r.server.Listener.Addr().String())
	r.check(err)
	r.t.Cleanup(func() { conn.Close() })
	if !strings.Contains(headers, "Content-Length") {
		headers += fmt.Sprintf("Content-Length: %d\r\n", len(body))
	}
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: elsewhere.example\r\n%s\r\n%s", method, target, headers, body)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	r.check(err)
	return response
}

func (r *rig) send(method, target, headers, body string) (status int, everything string) {
	response := r.open(method, target, headers, body)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	r.check(err)
	return response.StatusCode, fmt.Sprint(response.Header, " ", string(data))
}

func bearer(token string) string { return "Authorization: Bearer " + token + "\r\n" }

func TestACallGetsTheKeyAndKeepsItsPath(t *testing.T) {
	r := newRig(t, "concurrency: 1", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		fmt.Fprint(w, request.RequestURI, " ", string(body), " ", request.Header.Get("Authorization") == "Bearer "+key,
			" ", strings.Contains(fmt.Sprint(request.Host, request.Header), "ecl_"), " ", request.Host == "elsewhere.example")
	})
	for _, credential := range []string{bearer(r.token), "X-Api-Key: " + r.token + "\r\nX-Copy: " + r.token + "\r\n"} {
		_, got := r.send("POST", "/gateway/p/api/projects/a%2Fb/compare/x..y?q=1%202", credential, "hello")
		if want := "/v1/projects/a%2Fb/compare/x..y?q=1%202 hello true false false"; !strings.HasSuffix(got, want) {
			t.Errorf("the provider saw %q, want %q", got, want)
		}
	}
}

func TestRefusalsReachNoProvider(t *testing.T) {
	r := newRig(t, "concurrency: 1", func(http.ResponseWriter, *http.Request) {})
	own, outsider := bearer(r.token), bearer(r.tokenFor(service.Caller{Name: "outsider", Role: service.Operator, Project: "other"}))
	for _, test := range []struct {
		method, target, headers string
		status                  int
	}{
		{"GET", "/gateway/p/api/x", "", 401},
		{"GET", "/gateway/p/api/x", bearer("ecj_OVER"), 401},
		{"GET", "/gateway/p/api/x", bearer(r.tokenFor(service.Caller{Name: "reader", Role: service.Viewer})), 403},
		{"GET", "/gateway/p/api/x", outsider, 403},
		{"GET", "/gateway/p/nothing/x", outsider, 403},
		{"GET", "/gateway/p/default/x", own, 404},
		{"GET", "/gateway/p/api@other.example/x", own, 404},
		{"GET", "/gateway/p/api/x", own + "Connection: Upgrade\r\nUpgrade: WebSocket\r\n", 501},
		{"TRACE", "/gateway/p/api/x", own, 501},
		{"GET", "/gateway/p/api/../admin", own, 403},
		{"GET", "/gateway/p/api/a/%2E%2e/%2e%2e/admin", own, 403},
		{"GET", "/gateway/p/api/..%2Fadmin", own, 403},
		{"GET", "/gateway/p/api/..%5cadmin", own, 403},
		{"GET", "/gateway/p/api/%252e%252e/admin", own, 403},
		{"GET", "/gateway/p/api/%" + strings.Repeat("25", 100), own, 403},
		{"GET", "/gateway/p/api/..;/admin", own, 403},
		{"POST", "/gateway/p/api/x", own + "Content-Length: 2000000000\r\n", 413},
	} {
		if status, got := r.send(test.method, test.target, test.headers, ""); status != test.status {
			t.Errorf("%s %s: %d, want %d: %s", test.method, test.target, status, test.status, got)
		}
	}
	if r.calls.Load() != 0 {
		t.Errorf("%d calls reached the provider", r.calls.Load())
	}
}

func TestTheKeyNeverComesBack(t *testing.T) {
	r := newRig(t, "concurrency: 1", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("X-Echo", request.Header.Get("Authorization"))
		w.Header().Set("Set-Cookie", "session=1")
		w.Header().Set("Location", "/v1/moved")
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(http.StatusTemporaryRedirect)
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, "wrong key ", key, ".")
	})
	status, got := r.send("GET", "/gateway/p/api/x", bearer(r.token)+"Accept-Encoding: gzip\r\n", "")
	if status != http.StatusTemporaryRedirect || r.calls.Load() != 1 {
		t.Errorf("status %d after %d calls: the redirect was followed", status, r.calls.Load())
	}
	if strings.Contains(got, key) || strings.Contains(got, "session") || !strings.HasSuffix(got, "wrong key ********************.") {
		t.Errorf("reply = %s", got)
	}
}

func TestAKeyGivenAsTheURLsUserIsSentAndMasked(t *testing.T) {
	r := newRig(t, "concurrency: 1", func(w http.ResponseWriter, request *http.Request) {
		user, _, _ := request.BasicAuth()
		fmt.Fprint(w, user == key, " ", user)
	})
	if _, got := r.send("GET", "/gateway/p/basic/x", bearer(r.token), ""); !strings.HasSuffix(got, "true ********************") {
		t.Errorf("reply = %s", got)
	}
}

func TestOnlySafeCallsAreRetried(t *testing.T) {
	for _, test := range []struct {
		method        string
		first, status int
		calls         int64
	}{{"POST", 429, 200, 2}, {"POST", 503, 503, 1}, {"GET", 503, 200, 2}, {"GET", 404, 404, 1}} {
		var once sync.Once
		r := newRig(t, "adaptive: false", func(w http.ResponseWriter, _ *http.Request) { once.Do(func() { w.WriteHeader(test.first) }) })
		if status, _ := r.send(test.method, "/gateway/p/api/x", bearer(r.token), ""); status != test.status || r.calls.Load() != test.calls {
			t.Errorf("%+v: status %d after %d calls", test, status, r.calls.Load())
		}
	}
}

func TestAReplyIsStreamedAndItsUsageCorrectsTheBudget(t *testing.T) {
	heard := make(chan struct{})
	r := newRig(t, "budget: [1000/1h]", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: {\"choices\":[]}\n\n")
		w.(http.Flusher).Flush()
		<-heard
		fmt.Fprint(w, "data: {\"usage\":{\"total_tokens\":20}}\n\ndata: [DONE]\n\n")
	})
	// Each call reserves most of the hour's budget, so the next starts only if that was given back.
	for range 3 {
		response := r.open("POST", "/gateway/p/api/chat/completions", bearer(r.token),
			`{"model":"m","stream":true,"max_tokens":800,"messages":[{"role":"user","content":"hello"}]}`)
		events := bufio.NewReader(response.Body)
		if line, _ := events.ReadString('\n'); line != "data: {\"choices\":[]}\n" {
			t.Errorf("first event = %q", line)
		}
		heard <- struct{}{}
		if rest, _ := io.ReadAll(events); !strings.HasSuffix(string(rest), "[DONE]\n\n") {
			t.Errorf("rest = %q", rest)
		}
		response.Body.Close()
	}
}

func TestAStatedCostIsReservedAndNotForwarded(t *testing.T) {
	r := newRig(t, "budget: 1000/1h", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, "cost %q", request.Header.Get("Ecluse-Cost"))
	})
	if status, got := r.send("GET", "/gateway/p/api/x", bearer(r.token)+"Ecluse-Cost: -1\r\n", ""); status/100 != 4 || r.calls.Load() > 0 {
		t.Errorf("a negative cost gave %d %s", status, got)
	}
	if _, got := r.send("GET", "/gateway/p/api/x", bearer(r.token)+"Ecluse-Cost: 1000\r\n", ""); !strings.HasSuffix(got, `cost ""`) {
		t.Errorf("the provider saw %s", got)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if permit, err := r.app.Engine.Acquire(ctx, "p/api", 1); err == nil {
		permit.Done(gate.Reply{})
		t.Error("the budget is not spent")
	}
}
