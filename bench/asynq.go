package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hibiken/asynq"

	"github.com/ecluse/ecluse/internal/must"
)

const asynqServers, asynqWorkers = 16, 100

type asynqQueue struct {
	shape     layout
	names     []string
	redis     asynq.RedisClientOpt
	client    *asynq.Client
	inspector *asynq.Inspector
	servers   []*asynq.Server
	stopRedis func()
}

func (l *lab) asynq(shape layout) *asynqQueue {
	port, stop := l.redis()
	redis := asynq.RedisClientOpt{Addr: loopback(port), PoolSize: callers}
	return &asynqQueue{
		shape: shape, names: shape.names(),
		redis: redis, client: asynq.NewClient(redis), inspector: asynq.NewInspector(redis), stopRedis: stop,
	}
}

func (q *asynqQueue) submit(payload string) { q.submitTo(q.names[0], payload) }

func (q *asynqQueue) submitTo(name, payload string) {
	must.Get(q.client.Enqueue(asynq.NewTask("job", []byte(payload)), asynq.Queue(name), asynq.Retention(time.Hour)))
}

// submitBulk uses many callers, as Asynq has no bulk call.
func (q *asynqQueue) submitBulk(payload string, count int) {
	together(callers, count, func(i int) { q.submitTo(q.names[i%len(q.names)], payload) })
}

// work divides a queue's workers between servers, since each fetches one job at a time.
func (q *asynqQueue) work(handle func() error) {
	workers := cmp.Or(q.shape.Workers, asynqServers*asynqWorkers)
	servers := min(workers, max(asynqServers/len(q.names), 1))
	config := asynq.Config{Concurrency: workers / servers, TaskCheckInterval: 10 * time.Millisecond, LogLevel: asynq.FatalLevel}
	if q.shape.Eager {
		config.DelayedTaskCheckInterval = config.TaskCheckInterval
		config.RetryDelayFunc = func(int, error, *asynq.Task) time.Duration { return eagerDelay }
	}
	for _, name := range slices.Repeat(q.names, servers) {
		config.Queues = map[string]int{name: 1}
		server := asynq.NewServer(q.redis, config)
		must.Do(server.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error { return handle() })))
		q.servers = append(q.servers, server)
	}
}

func (q *asynqQueue) finished() bool {
	return !slices.ContainsFunc(q.names, func(name string) bool {
		info := must.Get(q.inspector.GetQueueInfo(name))
		return info.Pending+info.Active > 0
	})
}

func (q *asynqQueue) close() {
	together(len(q.servers), len(q.servers), func(i int) { q.servers[i].Shutdown() })
	must.Do(q.client.Close())
	must.Do(q.inspector.Close())
	q.stopRedis()
}
