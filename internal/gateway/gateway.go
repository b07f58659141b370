// Package gateway forwards calls to a queue's upstream, paced and retried by
// that queue, so that programs in any language share its quota and never see its key.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/paced"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/units"
	"github.com/ecluse/ecluse/internal/wire"
)

// Prefix is where the gateway answers: at Prefix + "PROJECT/QUEUE/…".
const Prefix = "/gateway/"

// Options are the parts of a gateway.
type Options struct {
	Engine *engine.Engine
	// Upstream finds the upstream of a project's queue.
	Upstream func(project, queue string) (*Upstream, error)
	// Authenticator recognises API tokens. With nil, only job tokens are taken.
	Authenticator service.Authenticator
	// OwnKey, unless empty, is the key of the calls that this process makes outside any job.
	OwnKey string
	// Sender makes each attempt, and never repeats one by itself.
	Sender http.RoundTripper
}

// Gateway is an http.Handler.
type Gateway struct {
	options Options
	memory  memory
	buffers buffers
}

// New returns a gateway.
func New(options Options) *Gateway { return &Gateway{options: options} }

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := g.serve(w, r); err != nil {
		refuse(w, r, err)
	}
}

func (g *Gateway) serve(w http.ResponseWriter, r *http.Request) error {
	caller, err := g.identify(r)
	if err != nil {
		return err
	}
	defer caller.leave()
	project, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), Prefix), "/")
	queue, _, _ := strings.Cut(rest, "/")
	upstream, err := g.options.Upstream(project, queue)
	if denied := caller.mayUse(project, upstream); denied != nil {
		return denied
	}
	if err != nil {
		return err
	}
	if r.Method == http.MethodTrace || r.Method == http.MethodConnect || strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return wire.NewProblem(http.StatusNotImplemented, "the gateway forwards plain calls: no TRACE, CONNECT or WebSocket")
	}
	target, err := upstream.resolve(strings.TrimPrefix(rest, queue), r.URL.RawQuery)
	if err != nil {
		return err
	}
	cost, err := statedCost(r)
	if err != nil {
		return err
	}
	ctx, cancel := caller.bind(r.Context())
	defer cancel()
	r = r.WithContext(ctx)
	release, err := g.memory.admit(w, r)
	if err != nil {
		return err
	}
	defer release()
	g.forward(w, r, caller, upstream, target, cost)
	return nil
}

// statedCost is zero for a call that states none.
func statedCost(r *http.Request) (int64, error) {
	stated := r.Header.Get(wire.CostHeader)
	if stated == "" {
		return 0, nil
	}
	cost, err := units.ParseCount(stated, 1, math.MaxInt32)
	if err != nil {
		return 0, problem.New(problem.Invalid, "the header %s: %w", wire.CostHeader, err)
	}
	return cost, nil
}

func (g *Gateway) forward(w http.ResponseWriter, r *http.Request, caller *caller, upstream *Upstream, target *url.URL, cost int64) {
	passage := &passage{engine: g.options.Engine, queue: upstream.queue, loan: caller.loan}
	defer passage.end()
	proxy := httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL, request.Out.Host = target, ""
			request.Out.Header.Del(wire.CostHeader)
			upstream.authorize(request.Out.Header, caller.token)
		},
		Transport:      paced.Transport{Gate: passage, Policy: upstream.policy, Base: g.options.Sender, Cost: cost},
		ModifyResponse: upstream.conceal,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, r, upstream.explain(r.Context(), err))
		},
		BufferPool: &g.buffers,
		// It logs only a reply that broke off, which the caller sees for itself.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	proxy.ServeHTTP(w, r)
}

// explain turns the failure of a call into what its caller may read.
func (u *Upstream) explain(ctx context.Context, err error) error {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return errBodyTooLarge()
	case problem.KindOf(err) != "":
		return err
	case ctx.Err() != nil:
		return problem.New(problem.Unavailable, "the call was stopped: %w", context.Cause(ctx))
	default:
		return wire.NewProblem(http.StatusBadGateway, u.masker.Text(fmt.Sprintf("the upstream of %s did not answer: %v", u.queue, err)))
	}
}

func refuse(w http.ResponseWriter, r *http.Request, err error) {
	document := wire.ProblemOf(err)
	if document == nil {
		document = wire.NewProblem(http.StatusInternalServerError, "the call could not be checked")
	}
	wire.Refuse(w, r, document)
}

// buffers spares each reply the allocation of its own.
type buffers struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *buffers) Get() []byte {
	if kept, ok := b.pool.Get().(*buffer); ok {
		return kept[:]
	}
	return new(buffer)[:]
}

func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }
