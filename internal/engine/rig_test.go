package engine_test

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/retry"
)

type action func(ctx context.Context, a job.Attempt) error

// world is one database with the project "p", its queue "q", and a record of every start.
type world struct {
	t        testing.TB
	database string
	limits   gate.Limits
	hooks    map[string]engine.Hook
	began    time.Time

	mu               sync.Mutex
	starts           []start
	inFlight, widest int
}

type start struct {
	at time.Duration
	job.Event
}

func newWorld(t testing.TB, limits gate.Limits) *world {
	return &world{t: t, database: storetest.Database(t), limits: limits, hooks: map[string]engine.Hook{}, began: time.Now()}
}

// hook adds a hook with the default policy, less its jitter.
func (w *world) hook(name string, run action, changes ...func(*engine.Hook)) {
	hook := engine.Hook{Queue: "p/q", Retry: retry.Default(), Action: recorded{w, run}}
	hook.Retry.Jitter = 0
	for _, change := range changes {
		change(&hook)
	}
	w.hooks[name] = hook
}

type recorded struct {
	*world
	run action
}

func (r recorded) Run(ctx context.Context, a job.Attempt) (json.RawMessage, error) {
	r.mu.Lock()
	r.starts = append(r.starts, start{time.Since(r.began), a.Event()})
	r.inFlight++
	r.widest = max(r.widest, r.inFlight)
	r.mu.Unlock()
	a.Started()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.inFlight--
	}()
	if r.run == nil {
		return a.Event().Input, nil
	}
	return a.Event().Input, r.run(ctx, a)
}

func takes(d time.Duration) action {
	return func(ctx context.Context, _ job.Attempt) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *world) started() []start {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.starts)
}

// wantStarts checks every start so far, as "input@seconds", to a tenth of a second.
func (w *world) wantStarts(want ...string) {
	w.t.Helper()
	var got []string
	for _, s := range w.started() {
		name := string(s.Input)
		if name == "" {
			name = s.Hook
		}
		got = append(got, name+"@"+strconv.FormatFloat(s.at.Round(100*time.Millisecond).Seconds(), 'f', -1, 64))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("starts = %v\n        want %v", got, want)
	}
}

// node is one engine of a world, as a process would have it.
type node struct {
	*local.Service
	t      testing.TB
	engine *engine.Engine
}

type oneProject struct{}

func (oneProject) Resolve(string) (string, error) { return "p", nil }
func (oneProject) Ready(_, _ string) error        { return nil }

func (w *world) open(scope engine.Scope) *node {
	w.t.Helper()
	e := must.Get(engine.Open(w.t.Context(), storetest.Open(w.t, w.database), engine.Options{Scope: scope}))
	n := &node{Service: local.New(e, oneProject{}), t: w.t, engine: e}
	w.t.Cleanup(n.stop)
	w.declare(n)
	return n
}

func (w *world) declare(n *node) {
	w.t.Helper()
	project := engine.Project{Name: "p", Hooks: w.hooks, Queues: map[string]engine.Queue{"q": {Limits: w.limits}, "free": {}}}
	if err := n.engine.Declare(w.t.Context(), project); err != nil {
		w.t.Fatal(err)
	}
}

// stop closes the engine without waiting for its attempts.
func (n *node) stop() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := n.engine.Close(ctx); err != nil {
		n.t.Error(err)
	}
}

func spec(hook string, input int) job.Spec {
	return job.Spec{Hook: hook, Input: json.RawMessage(strconv.Itoa(input))}
}

// specs makes the jobs with inputs from first to last.
func specs(hook string, first, last int, changes ...func(i int, s *job.Spec)) (all []job.Spec) {
	for i := first; i <= last; i++ {
		s := spec(hook, i)
		for _, change := range changes {
			change(i, &s)
		}
		all = append(all, s)
	}
	return all
}

func (n *node) submit(s job.Spec) job.ID {
	return must.Get(n.engine.Submit(n.t.Context(), "p", s, "")).ID
}

func (n *node) batch(all ...job.Spec) job.BatchID {
	return n.batchOf(job.TriggerSubmit, all...).Batch.ID
}

func (n *node) batchOf(trigger job.Trigger, all ...job.Spec) engine.Receipt {
	return must.Get(n.engine.SubmitBatch(n.t.Context(), engine.Submission{Project: "p", Trigger: trigger, Jobs: engine.Specs(all...)}))
}

// patience bounds every wait, so that a stuck queue fails its test.
const patience = 2 * time.Hour

func (n *node) wait(id job.ID) job.Job {
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	defer cancel()
	return must.Get(n.Wait(ctx, id))
}

func (n *node) finish(id job.BatchID) job.Batch {
	n.t.Helper()
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	defer cancel()
	err := n.engine.Await(ctx, func(v *store.View) (bool, error) { return v.BatchRow(id).State != "", nil })
	batch := must.Get(n.Batch(n.t.Context(), id))
	if err != nil {
		n.t.Fatalf("%v: %+v", err, batch)
	}
	return batch
}

func (n *node) job(id job.ID) job.Job { return must.Get(n.Job(n.t.Context(), id)) }

func (n *node) jobs(f job.Filter) []job.Job {
	return must.Get(n.Jobs(n.t.Context(), f, service.Page{Limit: service.MaxPageSize})).Items
}

func (n *node) cancel(f job.Filter) job.Cancellation {
	return must.Get(n.Cancel(n.t.Context(), service.Selection{Filter: f}))
}

func (n *node) retry(f job.Filter) job.Revival {
	return must.Get(n.Retry(n.t.Context(), service.Selection{Filter: f}))
}
