package main

import (
	"context"
	"time"

	"github.com/hibiken/asynq"

	"github.com/ecluse/ecluse/internal/must"
)

const asynqServers, asynqWorkers = 16, 100

type asynqQueue struct {
	redis     asynq.RedisClientOpt
	client    *asynq.Client
	inspector *asynq.Inspector
	servers   []*asynq.Server
	stopRedis func()
}

func (l *lab) asynq() *asynqQueue {
	port, stop := l.redis()
	redis := asynq.RedisClientOpt{Addr: loopback(port), PoolSize: callers}
	return &asynqQueue{redis: redis, client: asynq.NewClient(redis), inspector: asynq.NewInspector(redis), stopRedis: stop}
}

func (q *asynqQueue) submit(payload string) {
	must.Get(q.client.Enqueue(asynq.NewTask("job", []byte(payload)), asynq.Retention(time.Hour)))
}

// submitBulk uses many callers, as Asynq has no bulk call.
func (q *asynqQueue) submitBulk(payload string, count int) {
	together(callers, count, func(int) { q.submit(payload) })
}

func (q *asynqQueue) work(handle func() error) {
	for range asynqServers {
		server := asynq.NewServer(q.redis, asynq.Config{
			Concurrency: asynqWorkers, TaskCheckInterval: 10 * time.Millisecond, LogLevel: asynq.FatalLevel,
		})
		must.Do(server.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error { return handle() })))
		q.servers = append(q.servers, server)
	}
}

func (q *asynqQueue) finished() bool {
	info := must.Get(q.inspector.GetQueueInfo("default"))
	return info.Pending+info.Active == 0
}

func (q *asynqQueue) close() {
	together(asynqServers, len(q.servers), func(i int) { q.servers[i].Shutdown() })
	must.Do(q.client.Close())
	must.Do(q.inspector.Close())
	q.stopRedis()
}
