// Package server serves an [ecluse.Engine] over HTTP, as `ecluse serve` does:
// the REST API, the events socket, /healthz and the console. The ecluse command
// can then work on it with --server.
package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/internal/access"
	"github.com/ecluse/ecluse/internal/console"
	"github.com/ecluse/ecluse/internal/embedded"
	"github.com/ecluse/ecluse/internal/httpapi"
)

const minTokenBytes = 16

// Handler is an http.Handler for the root of a host, or of a port.
type Handler struct{ api *httpapi.API }

// New returns the handler of an engine. Whoever holds adminToken may do
// everything, and make tokens for others.
func New(engine *ecluse.Engine, adminToken string) (*Handler, error) {
	if len(adminToken) < minTokenBytes {
		return nil, errors.New("the admin token needs at least 16 characters: crypto/rand.Text makes a good one")
	}
	service := embedded.Behind(engine).Service()
	return &Handler{httpapi.New(httpapi.Options{
		Service: service, Authenticator: access.WithAdmin(service, adminToken), Healthy: service.Healthy,
		Mounts: map[string]http.Handler{"/": console.Handler()},
	})}, nil
}

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.api.ServeHTTP(w, r) }

// Drain answers those who wait, closes the sockets and refuses further calls,
// which http.Server.Shutdown does not. It then waits for the calls in hand until ctx ends.
func (h *Handler) Drain(ctx context.Context) error { return h.api.Drain(ctx) }
