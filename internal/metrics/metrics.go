// Package metrics exposes a server's figures to Prometheus. Every label is a
// name from a project file or one of a few fixed words, so series stay bounded.
package metrics

import (
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ecluse/ecluse/internal/service"
)

// Metrics are the figures of one server.
type Metrics struct {
	registry *prometheus.Registry
	work     work
	logger   *slog.Logger
}

// New starts counting.
func New(logger *slog.Logger) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), work: newWork(), logger: logger}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.registry.MustRegister(m.work.attempts, m.work.endings, m.work.durations)
	return m
}

// Handler serves the figures, with those of queues read at each scrape. Call it once.
func (m *Metrics) Handler(queues service.Queues) http.Handler {
	m.registry.MustRegister(newQueueCollector(queues))
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(m.logger.Handler(), slog.LevelError),
		// The other figures matter most when the database is away.
		ErrorHandling: promhttp.ContinueOnError,
	})
}
