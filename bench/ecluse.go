package main

import (
	"cmp"
	"context"
	"path/filepath"
	"sync/atomic"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/retry"
)

// wideOpen has as many workers as River is given.
func wideOpen() limit.Limits { return limit.Limits{Concurrency: riverWorkers, Adaptive: true} }

func (l *lab) sqlite() string { return filepath.Join(l.folder(), "ecluse.db") }

// ecluseQueue uses the public API with its default storage settings.
type ecluseQueue struct {
	ctx     context.Context
	engine  *ecluse.Engine
	options map[string][]ecluse.HookOption
	hooks   []*ecluse.Hook[string, any]
}

func (l *lab) ecluse(database string, shape layout, limits limit.Limits) *ecluseQueue {
	q := &ecluseQueue{
		ctx: l.ctx, engine: must.Get(ecluse.Open(l.ctx, ecluse.Config{Database: database})), options: map[string][]ecluse.HookOption{},
	}
	limits.Concurrency = cmp.Or(shape.Workers, limits.Concurrency)
	policy := retry.Default()
	if shape.Eager {
		policy.Attempts, policy.Base, policy.Max = eagerAttempts, eagerDelay, eagerDelay
	}
	for _, name := range shape.names() {
		q.options[name] = []ecluse.HookOption{ecluse.On(must.Get(q.engine.Queue(l.ctx, name, limits))), ecluse.Retry(policy)}
		q.hooks = append(q.hooks, must.Get(q.engine.Handle[string, any](l.ctx, name, nil, q.options[name]...)))
	}
	return q
}

func (q *ecluseQueue) submit(payload string) { must.Get(q.hooks[0].Submit(q.ctx, payload)) }

func (q *ecluseQueue) submitBulk(payload string, count int) {
	for _, hook := range q.hooks {
		must.Get(hook.SubmitBatch(q.ctx, repeated(payload, count/len(q.hooks)), nil))
	}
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
	for name, options := range q.options {
		must.Get(q.engine.Handle(q.ctx, name, func(context.Context, *ecluse.Job[string]) (any, error) { return nil, handle() }, options...))
	}
}

func (q *ecluseQueue) finished() bool {
	return len(must.Get(q.engine.Jobs(q.ctx, ecluse.Filter{States: []ecluse.State{ecluse.Queued, ecluse.Running}}, 1))) == 0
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
		c.ecluseQueue = l.ecluse(database, layout{}, wideOpen())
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
