// Package httpapi serves a service.Service over HTTP: REST under /api/v1, its
// OpenAPI document, and the events socket.
//
// Each subject has a file with one function that adds its routes, listed in
// New. Handlers only translate: what a caller may do is decided by access.Guard.
package httpapi

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/access"
	"github.com/ecluse/ecluse/internal/service"
)

// Options are the parts of an API.
type Options struct {
	// Service is unguarded: the API applies each caller's role and project.
	Service       service.Service
	Authenticator service.Authenticator
	Logger        *slog.Logger
	// Healthy answers /healthz, and Metrics /metrics. Either may be nil.
	Healthy func() error
	Metrics http.Handler
	// Mounts are further handlers, by a ServeMux pattern without a method, such
	// as "/" or "/gateway/". They check their own credentials and bound their
	// own bodies, may run for any time, and outlive Drain. The API only cuts
	// off a sender who stalls.
	Mounts map[string]http.Handler
	// Limits default to DefaultLimits.
	Limits Limits
}

// API is the handler of a whole server.
type API struct {
	service       service.Service
	authenticator service.Authenticator
	logger        *slog.Logger
	limits        Limits
	root          *http.ServeMux
	huma          huma.API

	bodyBytes, waiters, sockets quota
	updates                     updateCache
	revocations                 signal

	// Every call holds calls for reading, so Drain both waits and refuses by locking it.
	calls    sync.RWMutex
	stopping context.Context
	drain    func() <-chan struct{}
}

// New builds the handler.
func New(options Options) *API {
	limits := cmp.Or(options.Limits, DefaultLimits())
	a := &API{
		service: access.Guard(options.Service), authenticator: options.Authenticator,
		logger: cmp.Or(options.Logger, slog.Default()), limits: limits, root: http.NewServeMux(),
		bodyBytes: quota{max: limits.BytesInFlight}, waiters: quota{max: limits.Waiters}, sockets: quota{max: limits.Sockets},
	}
	a.prepareDrain()

	operations := http.NewServeMux()
	a.huma = newHuma(operations)
	a.routeSubmit()
	a.routePushes()
	a.routeJobs()
	a.routeSearch()
	a.routeFiles()
	a.routeControl()
	a.routeEvents()
	a.routeQueues()
	a.routeSchedules()
	a.routeAlerts()
	a.routeFigures()
	a.routeArchive()
	a.routeProjects()
	a.routeTokens()
	operations.Handle("/", a.unmatched(operations))

	a.root.Handle("/api/", a.authenticated(operations))
	a.root.Handle("/openapi.json", a.readOnly(a.document()))
	a.root.Handle("/healthz", a.readOnly(a.health(options.Healthy)))
	if options.Metrics != nil {
		a.root.Handle("/metrics", a.readOnly(a.authenticated(a.everyProject(options.Metrics))))
	}
	for pattern, handler := range options.Mounts {
		a.root.Handle(pattern, handler)
	}
	if options.Mounts["/"] == nil {
		a.root.Handle("/", a.unmatched(a.root))
	}
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		paced := *r
		paced.Body = newPacedBody(w, r.Body, a.limits.Stall)
		r = &paced
	}
	a.root.ServeHTTP(w, r)
}

// Drain answers waiters, closes sockets and refuses further calls, then waits
// for the calls in hand until ctx ends.
func (a *API) Drain(ctx context.Context) error {
	select {
	case <-a.drain():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *API) prepareDrain() {
	var stop context.CancelFunc
	a.stopping, stop = context.WithCancel(context.Background())
	a.drain = sync.OnceValue(func() <-chan struct{} {
		stop()
		drained := make(chan struct{})
		go func() {
			a.calls.Lock()
			close(drained)
		}()
		return drained
	})
}

func (a *API) health(healthy func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case a.stopping.Err() != nil:
			a.refuse(w, r, errStopping)
		case healthy != nil && healthy() != nil:
			a.refuse(w, r, errUnhealthy)
		default:
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = w.Write([]byte("ok\n"))
		}
	}
}
