package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ecluse/ecluse/internal/service"
)

const readTimeout = 5 * time.Second

// queueCollector reports each queue as it stands.
type queueCollector struct {
	queues service.Queues
	gauges []queueGauge
	state  *prometheus.Desc
}

type queueGauge struct {
	desc *prometheus.Desc
	read func(service.Queue) float64
}

func newQueueCollector(queues service.Queues) queueCollector {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("ecluse_queue_"+name, help, append([]string{"project", "queue"}, labels...), nil)
	}
	return queueCollector{
		queues: queues,
		state:  describe("state", "1, labelled with the queue's present state.", "state"),
		gauges: []queueGauge{
			{describe("backlog", "Jobs that are queued."), func(q service.Queue) float64 { return float64(q.Queued) }},
			{describe("running", "Jobs that are running."), func(q service.Queue) float64 { return float64(q.Running) }},
			{
				describe("limit_per_second", "The steady pace that the limits allow, or 0 for any."),
				func(q service.Queue) float64 { return q.LimitPerSecond },
			},
			{
				describe("learned_per_second", "The pace learned from the provider, or 0 for none."),
				func(q service.Queue) float64 { return q.LearnedPerSecond },
			},
		},
	}
}

func (c queueCollector) Describe(descs chan<- *prometheus.Desc) {
	descs <- c.state
	for _, gauge := range c.gauges {
		descs <- gauge.desc
	}
}

func (c queueCollector) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	queues, err := c.queues.Queues(ctx, "")
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(c.state, err)
	}
	for _, queue := range queues {
		metrics <- prometheus.MustNewConstMetric(c.state, prometheus.GaugeValue, 1, queue.Project, queue.Name, queue.State)
		for _, gauge := range c.gauges {
			metrics <- prometheus.MustNewConstMetric(gauge.desc, prometheus.GaugeValue, gauge.read(queue), queue.Project, queue.Name)
		}
	}
}
