package httpapi_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/wire"
)

const (
	echoJobs    = "/api/v1/projects/alpha/hooks/echo/jobs"
	echoBatches = "/api/v1/projects/alpha/hooks/echo/batches"
)

// scenario is one request, and what its answer must be.
type scenario struct {
	name    string
	request string // a method and a path
	// header is added to the admin's Authorization, or replaces it.
	header map[string]string
	body   string

	status      int
	contains    []string
	replyHeader map[string]string
}

type answer struct {
	status int
	header http.Header
	body   string
}

func runScenarios(t *testing.T, server *apitest.Server, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.run(t, server) })
	}
}

func (s scenario) run(t *testing.T, server *apitest.Server) answer {
	t.Helper()
	got := s.send(t, server)
	s.check(t, got)
	return got
}

func (s scenario) send(t *testing.T, server *apitest.Server) answer {
	t.Helper()
	method, path, _ := strings.Cut(s.request, " ")
	request, err := http.NewRequestWithContext(server.Context, method, server.URL+path, strings.NewReader(s.body))
	apitest.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+apitest.AdminToken)
	for name, value := range s.header {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	apitest.Check(t, err)
	defer response.Body.Close()
	return read(t, response)
}

// check also holds every answer to the rules that none may break.
func (s scenario) check(t *testing.T, got answer) {
	t.Helper()
	if got.status != s.status {
		t.Fatalf("%s: status %d, want %d: %.500s", s.request, got.status, s.status, got.body)
	}
	for _, text := range s.contains {
		if !strings.Contains(got.body, text) {
			t.Errorf("%s: %s is not in %.1000s", s.request, text, got.body)
		}
	}
	for name, want := range s.replyHeader {
		if value := got.header.Get(name); value != want {
			t.Errorf("%s: %s = %q, want %q", s.request, name, value, want)
		}
	}
	if got.header.Get("Access-Control-Allow-Origin") != "" || got.header.Get("Set-Cookie") != "" {
		t.Errorf("%s opens the API to other pages: %v", s.request, got.header)
	}
	if got.status >= http.StatusBadRequest {
		document := decode[wire.Problem](t, got)
		if got.header.Get("Content-Type") != "application/problem+json" || document.Status != got.status || document.Detail == "" {
			t.Errorf("%s: not an RFC 9457 answer: %v %s", s.request, got.header, got.body)
		}
	}
}

func read(t *testing.T, response *http.Response) answer {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	apitest.Check(t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

func decode[T any](t *testing.T, got answer) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.body), &value); err != nil {
		t.Fatalf("%v, in %s", err, got.body)
	}
	return value
}

func bearer(token string) map[string]string {
	return map[string]string{"Authorization": "Bearer " + token}
}

func has(texts ...string) []string { return texts }

func dial(t *testing.T, server *apitest.Server) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", server.Address())
	apitest.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	apitest.Check(t, conn.SetDeadline(time.Now().Add(apitest.Patience)))
	return conn
}

// begin sends a request that announces length bytes, and the first of them.
func begin(t *testing.T, server *apitest.Server, request, token string, length int, first string) net.Conn {
	t.Helper()
	conn := dial(t, server)
	_, err := fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		request, token, length, first)
	apitest.Check(t, err)
	return conn
}

func answerOn(t *testing.T, conn net.Conn) answer {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	apitest.Check(t, err)
	defer response.Body.Close()
	return read(t, response)
}
