package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/ecluse/ecluse/internal/wire"

	"github.com/ecluse/ecluse/internal/access"
	"github.com/ecluse/ecluse/internal/service"
)

// authenticated names the caller in the request's context, or refuses.
func (a *API) authenticated(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if a.stopping.Err() != nil || !a.calls.TryRLock() {
			a.refuse(w, r, errStopping)
			return
		}
		defer a.calls.RUnlock()
		caller, err := a.authenticator.Authenticate(r.Context(), secretOf(r))
		if err != nil {
			a.refuse(w, r, err)
			return
		}
		caller.User, _ = url.PathUnescape(r.Header.Get(wire.UserHeader))
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		current := &exchange{w: w, r: r, body: meteredBody{source: r.Body, shared: &a.bodyBytes}}
		defer current.body.release()
		next.ServeHTTP(w, r.WithContext(context.WithValue(service.WithCaller(r.Context(), caller), exchangeKey{}, current)))
	}
}

// everyProject guards a page that mixes the figures of all projects.
func (a *API) everyProject(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := access.Everywhere(r.Context(), service.Viewer); err != nil {
			a.refuse(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// secretOf finds the token in the Authorization header or, since a browser can
// set no other header on a socket, among the subprotocols. It never looks in
// the URL, which proxies log, nor in a cookie, which other sites can have sent.
func secretOf(r *http.Request) string {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	for _, protocol := range splitCommas(r.Header.Values("Sec-WebSocket-Protocol")) {
		if escaped, found := strings.CutPrefix(protocol, "bearer."); found {
			secret, _ := url.PathUnescape(escaped)
			return secret
		}
	}
	return ""
}
