// Package client is a service.Service that lives in a running server.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

// Client calls one server. It is safe for concurrent use.
type Client struct {
	// OnOutage, if set before the first call, is told when one starts to wait for the server to return.
	OnOutage func()

	url, token string
	http       *http.Client
	// reached is set once the server has answered, and so is worth waiting for.
	reached atomic.Bool
}

var _ service.Service = (*Client)(nil)

// New returns a client of the server at url. A bare HOST:PORT means http.
func New(url, token string) *Client {
	if !strings.Contains(url, "://") {
		url = "http://" + url
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &Client{
		url: strings.TrimRight(url, "/"), token: strings.TrimSpace(token),
		http: &http.Client{
			Transport: transport,
			// Following a redirect would turn a POST into a GET.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// request is one call. Its body is an io.Reader, a value to encode, or nil.
type request struct {
	method, path   string
	query          query
	body           any
	idempotencyKey string
}

func get(path string, query query) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func post(path string, body any) request {
	return request{method: http.MethodPost, path: path, body: body}
}

// call makes a request and decodes its reply.
func (c *Client) call[T any](ctx context.Context, r request) (result T, err error) {
	reply, _, err := c.fetch(ctx, r)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(reply, &result); err != nil {
		return result, fmt.Errorf("%s does not answer as an Écluse server does (%w): check its address", c.url, err)
	}
	return result, nil
}

// items fetches a list that has one page.
func (c *Client) items[T any](ctx context.Context, r request) ([]T, error) {
	list, err := c.call[service.List[T]](ctx, r)
	return list.Items, err
}

func (c *Client) fetch(ctx context.Context, r request) ([]byte, http.Header, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, c.away(ctx, err)
	}
	return reply, response.Header, nil
}

// send returns a successful response, which the caller closes.
func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	body, isReader := r.body.(io.Reader)
	if r.body != nil && !isReader {
		encoded := new(bytes.Buffer)
		if err := encode(encoded, r.body); err != nil {
			return nil, err
		}
		body = encoded
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, c.url+wire.Prefix+r.path+r.query.encode(), body)
	if err != nil {
		return nil, problem.New(problem.Invalid, "%q is not a server's address: write it like http://127.0.0.1:7420", c.url)
	}
	outgoing.Header = c.header(ctx)
	if body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	if r.idempotencyKey != "" {
		outgoing.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return nil, c.away(ctx, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, c.refusal(response)
	}
	c.reached.Store(true)
	return response, nil
}

func (c *Client) header(ctx context.Context) http.Header {
	header := http.Header{"Authorization": {"Bearer " + c.token}}
	if user := service.CallerOf(ctx).User; user != "" {
		header.Set(wire.UserHeader, url.PathEscape(user))
	}
	return header
}

func encode(w io.Writer, value any) error {
	err := plainjson.WriteLine(w, value)
	if malformed, ok := errors.AsType[*json.MarshalerError](err); ok {
		return problem.InField("input", fmt.Errorf("the input is not valid JSON: %w", malformed.Err))
	}
	return err
}

// refusal reads the problem in a response, which may come from a proxy instead.
func (c *Client) refusal(response *http.Response) error {
	defer response.Body.Close()
	var document wire.Problem
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&document) != nil || document.Detail == "" {
		document.Detail = fmt.Sprintf("%s answered %s: check the address, and that the server behind it runs", c.url, response.Status)
	}
	document.Status = response.StatusCode
	return wire.ErrorOf(&document)
}

func (c *Client) away(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return problem.New(problem.Unavailable, "cannot reach the server at %s (%w): check that `ecluse serve` runs there", c.url, err)
}
