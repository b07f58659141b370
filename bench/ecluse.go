package main

import (
	"context"
	"path/filepath"
	"sync/atomic"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/limit"
)

// wideOpen has as many workers as River is given.
func wideOpen() limit.Limits { return limit.Limits{Concurrency: riverWorkers, Adaptive: true} }

func (l *lab) sqlite() string { return filepath.Join(l.folder(), "ecluse.db") }

// ecluseQueue uses the public API with its default storage settings.
type ecluseQueue struct {
	ctx    context.Context
	engine *ecluse.Engine
	queue  ecluse.HookOption
	hook   *ecluse.Hook[string, any]
}

func (l *lab) ecluse(database string, limits limit.Limits) *ecluseQueue {
	q := &ecluseQueue{ctx: l.ctx, engine: must.Get(ecluse.Open(l.ctx, ecluse.Config{Database: database}))}
	q.queue = ecluse.On(must.Get(q.engine.Queue(l.ctx, "jobs", limits)))
	q.hook = must.Get(ecluse.Handle[string, any](l.ctx, q.engine, "job", nil, q.queue))
	return q
}

func (q *ecluseQueue) submit(payload string) { must.Get(q.hook.Submit(q.ctx, payload)) }

func (q *ecluseQueue) submitBulk(payload string, count int) {
	must.Get(q.hook.SubmitBatch(q.ctx, repeated(payload, count), nil))
}

func repeated[T any](value T, count int) func(yield func(T) bool) {
	return func(yield func(T) bool) {
		for range count {
			if !yield(value) {
				return
			}
		}
	}
}

func (q *ecluseQueue) work(handle func() error) {
	must.Get(ecluse.Handle(q.ctx, q.engine, "job", func(context.Context, *ecluse.Job[string]) (any, error) { return nil, handle() }, q.queue))
}

func (q *ecluseQueue) finished() bool { return settled(q.ctx, q.engine) }

func settled(ctx context.Context, engine *ecluse.Engine) bool {
	return len(must.Get(engine.Jobs(ctx, ecluse.Filter{States: []ecluse.State{ecluse.Queued, ecluse.Running}}, 1))) == 0
}

func (q *ecluseQueue) close() { must.Do(q.engine.Close(q.ctx)) }

// cluster is several engines on one database. Callers go to each in turn.
type cluster struct {
	*ecluseQueue
	nodes []*ecluseQueue
	next  atomic.Int64
}

func (l *lab) cluster(size int) *cluster {
	c, database := &cluster{}, l.postgres().Schema()
	for range size {
		c.ecluseQueue = l.ecluse(database, wideOpen())
		c.nodes = append(c.nodes, c.ecluseQueue)
	}
	return c
}

func (c *cluster) submit(payload string) { c.nodes[int(c.next.Add(1))%len(c.nodes)].submit(payload) }

func (c *cluster) work(handle func() error) {
	for _, node := range c.nodes {
		node.work(handle)
	}
}

func (c *cluster) close() {
	for _, node := range c.nodes {
		node.close()
	}
}
