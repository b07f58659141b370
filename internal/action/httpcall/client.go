package httpcall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/action/result"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/internal/secret"
	"github.com/ecluse/ecluse/retry"
)

const (
	// slowConnect is how long one connection may hold up a paced queue.
	slowConnect = time.Second
	// idleTimeout is below common servers' own (2 s and more). A request that
	// meets a closing connection is not resent, so it would cost an attempt.
	idleTimeout     = 1500 * time.Millisecond
	idleConnections = 4096
	connectTimeout  = 30 * time.Second
	faultBytes      = 64 << 10
)

// Client sends each request at most once and follows no redirect. Share one
// between all hooks, so that they share its connections.
type Client struct{ transport *http.Transport }

// NewClient returns a client that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
func NewClient() *Client {
	return &Client{&http.Transport{
		Proxy:               proxyOnce,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     idleTimeout,
	}}
}

// sentKey finds, in a request's context, whether its headers have been written.
type sentKey struct{}

// proxyOnce stops net/http from resending a GET, or a request with an
// Idempotency-Key, when a reused connection breaks: the provider may have
// counted it, and the second start would skip the gate. The transport asks for
// the proxy before each of its tries, which makes this the place to refuse.
func proxyOnce(request *http.Request) (*url.URL, error) {
	if sent, _ := request.Context().Value(sentKey{}).(*atomic.Bool); sent != nil && sent.Load() {
		return nil, io.EOF
	}
	return http.ProxyFromEnvironment(request)
}

// RoundTrip implements http.RoundTripper.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	var sent atomic.Bool
	ctx := httptrace.WithClientTrace(context.WithValue(request.Context(), sentKey{}, &sent),
		&httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	return c.transport.RoundTrip(request.WithContext(ctx))
}

// Send makes one request for attempt, and returns the start of a 2xx reply's
// body, not yet masked. Any other ending is an error with its verdict, which
// never quotes the URL's path or query.
func (c *Client) Send(request *http.Request, attempt job.Attempt, masker secret.Masker) ([]byte, error) {
	response, connected, err := c.roundTrip(request, attempt)
	if err != nil {
		return nil, masker.Error(connectionError(request, connected, err))
	}
	defer response.Body.Close()
	if quotas := parse.Quotas(response.Header, time.Now()); len(quotas) > 0 {
		attempt.Observe(quotas)
	}
	if response.StatusCode/100 != 2 {
		return nil, masker.Error(refusal(response, attempt, masker))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, result.ReadBytes+1))
	if err != nil {
		return nil, masker.Error(connectionError(request, connected, fmt.Errorf("the reply broke off: %w", err)))
	}
	return body, nil
}

func (c *Client) roundTrip(request *http.Request, attempt job.Attempt) (_ *http.Response, connected bool, _ error) {
	var gotConn atomic.Bool
	started, end := StartSignal(attempt)
	defer end()

	ctx := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn:      func(httptrace.GotConnInfo) { gotConn.Store(true) },
		WroteHeaders: started,
	})
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", "ecluse")
	}
	if user := request.URL.User; user != nil && request.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := c.RoundTrip(request.WithContext(ctx))
	return response, gotConn.Load(), err
}

// StartSignal marks attempt as started when started is first called, or when a
// connection has held up its queue for a second. Neither happens after end.
func StartSignal(attempt job.Attempt) (started, end func()) {
	var once sync.Once
	started = func() { once.Do(attempt.Started) }
	timer := time.AfterFunc(slowConnect, started)
	return started, func() {
		timer.Stop()
		once.Do(func() {})
	}
}

func refusal(response *http.Response, attempt job.Attempt, masker secret.Masker) error {
	body, err := io.ReadAll(io.LimitReader(response.Body, faultBytes))
	// Masking comes first, since a message that is cut may keep half a secret.
	if err != nil || len(body) == faultBytes {
		body = masker.Head(body)
	} else {
		body = []byte(masker.Text(string(body)))
	}
	job.Note(attempt, "the server answered HTTP %d", response.StatusCode)
	if len(body) > 0 {
		_, _ = fmt.Fprintf(attempt.Log(), "%s\n", body)
	}
	failure := retry.Judge(retry.JudgeResponse(response, body))
	if response.StatusCode/100 == 3 {
		failure.Err = fmt.Errorf("%w; redirects are not followed, so use the final address", failure.Err)
	}
	return failure
}

// connectionError takes every fault on an open connection for transient, since
// net/http gives many of them, such as an HTTP/2 reset, no type to tell them by.
func connectionError(request *http.Request, connected bool, err error) error {
	if stopped := request.Context().Err(); stopped != nil {
		return stopped
	}
	// Judge knows a client's errors by this wrapper, which RoundTrip leaves out.
	failure := retry.Judge(&url.Error{Err: err})
	if errors.Is(err, io.EOF) {
		err = errors.New("the connection closed before a reply")
	}
	if failure.Verdict == retry.VerdictPermanent && connected {
		failure.Verdict, failure.Kind = retry.VerdictTransient, "connection"
	}
	failure.Err = fmt.Errorf("%s %s: %w", request.Method, request.URL.Host, err)
	return failure
}
