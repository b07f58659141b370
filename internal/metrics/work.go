package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/ecluse/ecluse/internal/engine"
)

// work counts what this process has stored since it started.
type work struct {
	attempts, endings *prometheus.CounterVec
	durations         *prometheus.HistogramVec
}

func newWork() work {
	return work{
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "ecluse_attempts_total", Help: "Attempts that ended, by their verdict or other outcome.",
		}, []string{"project", "hook", "outcome"}),
		endings: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "ecluse_jobs_ended_total", Help: "Jobs that ended, by their final state.",
		}, []string{"project", "hook", "state"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "ecluse_attempt_duration_seconds", Help: "How long attempts took.",
			Buckets: []float64{0.01, 0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600},
		}, []string{"project", "hook"}),
	}
}

// Observe implements engine.Observer.
func (m *Metrics) Observe(tx *engine.Tx, round *engine.Round) {
	tx.AfterCommit(func() {
		for _, attempt := range round.Attempts {
			lane := attempt.Lane
			m.work.attempts.WithLabelValues(lane.Project, lane.Hook, attempt.Outcome).Inc()
			m.work.durations.WithLabelValues(lane.Project, lane.Hook).Observe(attempt.Took.Seconds())
		}
		for _, ending := range round.Endings {
			m.work.endings.WithLabelValues(ending.Lane.Project, ending.Lane.Hook, string(ending.State)).Inc()
		}
	})
}
