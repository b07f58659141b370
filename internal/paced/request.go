package paced

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// LargestReplay is the size of the largest request body that is kept in memory to
// be sent again. A larger one is sent once, unless the request has a GetBody.
const LargestReplay = 32 << 20

// outgoing is a request that can be sent more than once.
type outgoing struct {
	request *http.Request
	// unsent is the body for the first attempt, and replay makes the later ones.
	unsent io.ReadCloser
	replay func() (io.ReadCloser, error)
	// tokens is an estimate, above zero for a call to a model.
	tokens int64
}

func prepare(request *http.Request) (*outgoing, error) {
	out := &outgoing{request: request, unsent: request.Body, replay: request.GetBody}
	if request.Body == nil || request.Body == http.NoBody {
		out.replay = func() (io.ReadCloser, error) { return request.Body, nil }
		return out, nil
	}
	// curl labels a body as a form unless it is told otherwise.
	kind := request.Header.Get("Content-Type")
	mayBeJSON := kind == "" || strings.Contains(kind, "json") || strings.Contains(kind, "urlencoded")
	if request.ContentLength > LargestReplay || out.replay != nil && !mayBeJSON {
		return out, nil
	}
	body, err := io.ReadAll(io.LimitReader(request.Body, LargestReplay+1))
	out.unsent = rejoin(body, request.Body)
	if err != nil {
		out.close()
		return nil, fmt.Errorf("read the request's body: %w", err)
	}
	if len(body) <= LargestReplay {
		out.close()
		out.replay = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		out.tokens = estimateTokens(body)
	}
	return out, nil
}

// next makes the request for one attempt.
func (o *outgoing) next(ctx context.Context) (request *http.Request, err error) {
	request = o.request.WithContext(ctx)
	if o.tokens > 0 && request.Header.Get("Accept-Encoding") != "" {
		// Left to itself, net/http asks for gzip and unpacks it, so usage can be read.
		request.Header = request.Header.Clone()
		request.Header.Del("Accept-Encoding")
	}
	request.Body, request.GetBody, o.unsent = o.unsent, o.replay, nil
	if request.Body == nil {
		request.Body, err = o.replay()
	}
	return request, err
}

// repeatable reports whether another attempt is safe. untouched means that the
// provider cannot have acted on the last one.
func (o *outgoing) repeatable(untouched bool) bool {
	if o.replay == nil {
		return false
	}
	switch o.request.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete:
		return true
	default:
		header := o.request.Header
		return untouched || header.Get("Idempotency-Key") != "" || header.Get("X-Idempotency-Key") != ""
	}
}

// close releases a body that no attempt took.
func (o *outgoing) close() {
	if o.unsent != nil {
		_ = o.unsent.Close()
		o.unsent = nil
	}
}
