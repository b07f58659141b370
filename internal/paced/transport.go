package paced

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/retry"
)

// judgedBytes is how much of a failed reply is read for its verdict.
const judgedBytes = 64 << 10

// Transport is an http.RoundTripper that sends every attempt through Gate. It is
// cheap enough to make one for each request.
//
// A reply holds its slot until its body is read to the end or closed, or the
// request's context ends. When the retries run out, the last reply is returned as
// it came. Redirects are not followed.
type Transport struct {
	Gate   Gate
	Policy retry.Policy
	// Base sends the attempts. Nil means http.DefaultTransport.
	Base http.RoundTripper
	// Cost is reserved for each attempt. At zero, a call to a model reserves an
	// estimate of its tokens. Either way, a model's reported usage corrects it.
	Cost int64
}

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	out, err := prepare(request)
	if err != nil {
		return nil, err
	}
	defer out.close()
	if t.Base == nil {
		t.Base = http.DefaultTransport
	}
	if t.Cost == 0 {
		t.Cost = out.tokens
	}
	call := NewCall(t.Gate, t.Policy, t.Cost)
	for {
		permit, err := call.Begin(request.Context())
		if err != nil {
			return nil, err
		}
		if response, again, err := t.attempt(call, permit, out); !again {
			return response, err
		}
	}
}

func (t Transport) attempt(call *Call, permit Permit, out *outgoing) (_ *http.Response, again bool, _ error) {
	ctx := out.request.Context()
	slot := &slot{permit: permit, reply: call.Reply(&retry.Error{Verdict: retry.VerdictPermanent})}
	// Whatever happens, a panic in Base included, only a reply's body keeps the slot.
	defer slot.releaseUnlessKept()

	response, sent, err := t.send(out)
	if err != nil {
		failure := Judge(ctx, err)
		if slot.reply = call.Reply(failure); !sent {
			slot.reply.Spent = 0
		}
		return nil, out.repeatable(!sent || turnedAway(slot.reply)) && call.Again(failure), err
	}
	var failure *retry.Error
	if response.StatusCode >= http.StatusBadRequest {
		failure = retry.Judge(retry.JudgeResponse(response, peek(response)))
	}
	slot.reply = call.Reply(failure)
	slot.reply.Quotas = parse.Quotas(response.Header, time.Now())
	if failure != nil && out.repeatable(turnedAway(slot.reply)) && call.Again(failure) {
		_ = response.Body.Close()
		return nil, true, nil
	}
	// An upgraded connection is no longer a call, and its body must stay writable.
	if response.Body != http.NoBody && response.StatusCode != http.StatusSwitchingProtocols {
		slot.keep(ctx, response, out.tokens > 0 && failure == nil)
	}
	return response, false, nil
}

// send makes one attempt. sent is false only when no connection was had.
func (t Transport) send(out *outgoing) (response *http.Response, sent bool, err error) {
	var sought, connected atomic.Bool
	request, err := out.next(httptrace.WithClientTrace(out.request.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	if err != nil {
		return nil, false, err
	}
	response, err = t.Base.RoundTrip(request)
	if err == nil && response.Body == nil {
		response.Body = http.NoBody
	}
	if err != nil && connected.Load() && retry.Judge(err).Verdict == retry.VerdictPermanent {
		// net/http has no type for a connection that ended early, or for a reset stream.
		err = retry.Transient(err)
	}
	return response, connected.Load() || !sought.Load(), err
}

// peek returns the beginning of a body, and leaves the whole of it to be read.
func peek(response *http.Response) []byte {
	// A fault in reading comes back to whoever reads the rest.
	head, _ := io.ReadAll(io.LimitReader(response.Body, judgedBytes))
	response.Body = rejoin(head, response.Body)
	if response.Header.Get("Content-Encoding") == "gzip" {
		if unpacked, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
			head, _ = io.ReadAll(io.LimitReader(unpacked, judgedBytes))
		}
	}
	return head
}

// rejoin puts what was read back in front of the rest.
func rejoin(head []byte, rest io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), rest), rest}
}
