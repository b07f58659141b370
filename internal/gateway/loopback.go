package gateway

import (
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const headerTimeout = 10 * time.Second

// Loopback serves a gateway on a port of its own, from the first time that it
// is asked for. Jobs call it, so they need no server and do not depend on where one listens.
type Loopback struct {
	server *http.Server
	// URL has no path. It is empty if no port could be had.
	URL func() string
}

// NewLoopback opens nothing yet.
func NewLoopback(gateway http.Handler, logger *slog.Logger) *Loopback {
	l := &Loopback{server: &http.Server{
		Handler: gateway, ReadHeaderTimeout: headerTimeout, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}}
	l.URL = sync.OnceValue(func() string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			logger.Error("jobs cannot reach the gateway", "error", err)
			return ""
		}
		go func() { _ = l.server.Serve(listener) }() // It ends with Close.
		return "http://" + listener.Addr().String()
	})
	return l
}

// Close stops serving.
func (l *Loopback) Close() error { return l.server.Close() }
