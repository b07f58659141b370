package limit

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/ecluse/ecluse/internal/paced"
	"github.com/ecluse/ecluse/retry"
)

// Do calls work on the caller's goroutine once the queue allows it, again for as
// long as its error deserves a retry, and returns its last result.
//
// Mark errors with [retry.Throttled], [retry.Transient] or [retry.Blocked].
// Timeouts and failed connections are transient by themselves, and any other error
// is final. A blocked call waits until the account works again or ctx ends.
func Do[T any](ctx context.Context, q *Queue, work func(context.Context) (T, error), opts ...Option) (T, error) {
	var result T
	o := q.defaults.with(optionsOf(ctx)).with(opts)
	ticket, err := q.ticket(o)
	if err != nil {
		return result, err
	}
	call := paced.NewCall(ticket, o.policy, o.cost)
	for {
		failure, err := attempt(ctx, call, func(ctx context.Context) (err error) {
			result, err = work(ctx)
			return err
		})
		if failure == nil || !call.Again(failure) {
			return result, err
		}
	}
}

// attempt returns no failure when work succeeded or never began.
func attempt(ctx context.Context, call *paced.Call, work func(context.Context) error) (*retry.Error, error) {
	var spent atomic.Pointer[int64]
	workCtx := context.WithValue(ctx, spentKey{}, &spent)
	// This verdict stands if work panics.
	failure := &retry.Error{Verdict: retry.VerdictPermanent}
	permit, err := call.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		reply := call.Reply(failure)
		if cost := spent.Load(); cost != nil {
			reply.Spent = *cost
		}
		permit.Done(reply)
	}()
	err = work(workCtx)
	failure = paced.Judge(ctx, err)
	return failure, err
}

type spentKey struct{}

// Spent reports the real cost of the attempt that [Do] gave ctx to. What is left
// of the reservation returns to the budget, and an overrun delays later calls.
func Spent(ctx context.Context, cost int64) {
	if spent, ok := ctx.Value(spentKey{}).(*atomic.Pointer[int64]); ok {
		spent.Store(&cost)
	}
}

// Transport paces and retries the requests that base sends; nil stands for
// http.DefaultTransport.
//
// A request holds its slot until its reply is read or closed. One that is not
// idempotent, by its method or an Idempotency-Key header, is retried only if it
// was refused or never sent. A body without GetBody is kept for retries up to
// 32 MiB; a larger one is sent once. When the retries run out, the last reply is
// returned as it came.
//
// A call to a model with no [Cost] reserves an estimate of its tokens, which the
// usage in its reply corrects, streamed or not.
func (q *Queue) Transport(base http.RoundTripper, opts ...Option) http.RoundTripper {
	return &transport{queue: q, base: base, options: q.defaults.with(opts)}
}

type transport struct {
	queue   *Queue
	base    http.RoundTripper
	options options
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	o := t.options.with(optionsOf(request.Context()))
	ticket, err := t.queue.ticket(o)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return paced.Transport{Gate: ticket, Policy: o.policy, Base: t.base, Cost: o.cost}.RoundTrip(request)
}
