package httpcall_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/retry"
)

const key = "key-0123456789"

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func newAction(t *testing.T, spec config.HTTP) *httpcall.Action {
	t.Helper()
	action, err := httpcall.New(&config.Project{Secrets: []string{key}}, &config.Hook{HTTP: &spec}, httpcall.NewClient())
	if err != nil {
		t.Fatal(err)
	}
	return action
}

func call(ctx context.Context, action *httpcall.Action, input string) (string, jobtest.Record, error) {
	attempt := jobtest.New(job.Event{Job: 36, Attempt: 1, Hook: "h", Input: json.RawMessage(input)})
	result, err := action.Run(ctx, attempt)
	return string(result), attempt.Record(), err
}

func TestRequest(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Ratelimit-Remaining-Requests", "7")
		w.Header().Set("X-Ratelimit-Reset-Requests", "1s")
		fmt.Fprintln(w, r.Method, r.RequestURI, r.Header.Get("Idempotency-Key"), r.Header["Content-Type"], r.Header["Authorization"], string(body))
	})
	for want, spec := range map[string]config.HTTP{
		`POST / j10 [application/json] [] {"job":"j10","attempt":1,"project":"","hook":"h","trigger":"","input":"a/b\n"}`: {URL: server.URL},
		`GET /a%2Fb%0A?q=x%20y j10 [] [Basic dTpw] `: {
			Method: "GET", URL: strings.Replace(server.URL, "//", "//u:p@", 1) + "/{{.input}}?q=x y",
		},
		`PUT / mine [application/x-www-form-urlencoded] [*** a/b] v=a%2Fb%0A`: {
			Method: "PUT", URL: server.URL, Body: "v={{.input}}", Headers: map[string]string{
				"Content-Type": "application/x-www-form-urlencoded", "Authorization": key + " {{.input}}", "Idempotency-Key": "mine",
			},
		},
	} {
		result, record, err := call(t.Context(), newAction(t, spec), `"a/b\n"`)
		var got string
		_ = json.Unmarshal([]byte(result), &got)
		if err != nil || got != want || !record.Started || len(record.Quotas) != 1 {
			t.Errorf("got %q, %v, %+v\nwant %q", got, err, record, want)
		}
	}
}

func TestFailures(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/busy":
			w.Header().Set("Retry-After", "30")
			http.Error(w, "slow down, "+r.URL.RawQuery, http.StatusTooManyRequests)
		case "/moved":
			http.Redirect(w, r, "/busy", http.StatusTemporaryRedirect)
		case "/short":
			w.Header().Set("Content-Length", "100")
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	closed := serve(t, nil)
	closed.Close()
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	for address, want := range map[string]string{
		server.URL + "/busy": "throttled http 429 30s", server.URL + "/moved": "permanent http 307 0s",
		server.URL + "/down": "transient http 503 0s", server.URL + "/short": "transient connection 0s",
		closed.URL + "/hidden": "transient connection 0s", untrusted.URL + "/hidden": "permanent error 0s",
	} {
		_, record, err := call(t.Context(), newAction(t, config.HTTP{URL: address + "?k=" + key}), `1`)
		e := retry.Judge(err)
		said := e.Error() + record.Log
		if got := fmt.Sprint(e.Verdict, " ", e.Kind, " ", e.After); got != want || strings.Contains(said, key) || strings.Contains(said, "hidden") {
			t.Errorf("%s: got %s (%s), want %s", address, got, said, want)
		}
	}
}

func TestABrokenConnectionIsNotRetriedBehindTheGate(t *testing.T) {
	for _, method := range []string{"GET", "POST"} {
		var requests atomic.Int32
		server := serve(t, func(http.ResponseWriter, *http.Request) {
			if requests.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})
		action := newAction(t, config.HTTP{Method: method, URL: server.URL})
		if _, _, err := call(t.Context(), action, `1`); err != nil {
			t.Fatal(err)
		}
		_, _, err := call(t.Context(), action, `1`)
		if err == nil || retry.Judge(err).Verdict != retry.VerdictTransient || requests.Load() != 2 {
			t.Errorf("%s: got %v after %d requests", method, err, requests.Load())
		}
	}
}

func TestCancelAbortsTheRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if _, _, err := call(ctx, newAction(t, config.HTTP{Method: "GET", URL: server.URL}), `1`); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnEndlessReplyIsCut(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat("x", 1<<16))
		}
	})
	result, _, err := call(t.Context(), newAction(t, config.HTTP{URL: server.URL}), `1`)
	if err != nil || len(result) > job.MaxResultBytes || !strings.Contains(result, "was cut") {
		t.Errorf("got %d bytes, %v", len(result), err)
	}
}

func TestBodyFileIsSignedAndConfined(t *testing.T) {
	const signing = "whsec_c2lnbmluZy1rZXktZm9yLXRlc3RzLW9ubHkh"
	verifier, _ := webhooks.NewWebhook(signing)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.ContentLength, " ", r.Header.Get("Content-Type"), " ", verifier.Verify(body, r.Header))
	})
	top := t.TempDir()
	dir := filepath.Join(top, "files")
	if err := errors.Join(
		os.Mkdir(dir, 0o700), os.WriteFile(dir+"/a.pdf", make([]byte, 1<<20), 0o600), os.WriteFile(top+"/outside", nil, 0o600),
		os.Symlink("../outside", dir+"/link"), syscall.Mkfifo(dir+"/fifo", 0o600),
	); err != nil {
		t.Fatal(err)
	}
	action := newAction(t, config.HTTP{URL: server.URL, BodyFile: "{{.input}}", BodyDir: dir, Secret: signing})
	for _, name := range []string{"a.pdf", dir + "/a.pdf"} {
		if got, _, err := call(t.Context(), action, `"`+name+`"`); got != `"1048576 application/pdf <nil>"` {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	for _, name := range []string{"../outside", top + "/outside", "link", "fifo", ".", "absent"} {
		if _, record, err := call(t.Context(), action, `"`+name+`"`); record.Started || retry.Judge(err).Kind != "body_file" {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if got, _, err := call(t.Context(), newAction(t, config.HTTP{URL: server.URL, Body: "[{{.input}}]", Secret: signing}), `1`); got != `"3 application/json <nil>"` {
		t.Errorf("a signed template: got %s, %v", got, err)
	}
}
