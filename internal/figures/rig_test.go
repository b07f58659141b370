package figures_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/retry"
)

// scripted takes the time that its input names, or fails with the verdict that it names.
type scripted struct{}

func (scripted) Run(_ context.Context, a job.Attempt) (json.RawMessage, error) {
	a.Started()
	var script string
	must.Do(json.Unmarshal(a.Event().Input, &script))
	if took, err := time.ParseDuration(script); err == nil {
		time.Sleep(took)
		return nil, nil
	}
	if retry.Verdict(script) == retry.VerdictThrottled && a.Event().Attempt > 1 {
		return nil, nil
	}
	return nil, &retry.Error{Verdict: retry.Verdict(script), Err: errors.New(script)}
}

// node is a process with the project "p", its queue "q" and its hook "h".
type node struct {
	*local.Service
	t        testing.TB
	engine   *engine.Engine
	recorder figures.Recorder
}

type oneProject struct{}

func (oneProject) Resolve(string) (string, error) { return "p", nil }
func (oneProject) Ready(_, _ string) error        { return nil }

func open(t testing.TB, database string, limits gate.Limits) *node {
	n := &node{t: t}
	n.engine = must.Get(engine.Open(t.Context(), storetest.Open(t, database), engine.Options{Observers: []engine.Observer{&n.recorder}}))
	n.Service = local.New(n.engine, oneProject{})
	n.recorder.Start(n.engine)
	t.Cleanup(n.close)
	n.declare(limits, 2)
	return n
}

func (n *node) declare(limits gate.Limits, attempts int) {
	hook := engine.Hook{Action: scripted{}, Queue: "p/q", Retry: retry.Policy{Attempts: attempts, Patience: time.Hour}}
	must.Do(n.engine.Declare(n.t.Context(), engine.Project{
		Name: "p", Queues: map[string]engine.Queue{"q": {Limits: limits}}, Hooks: map[string]engine.Hook{"h": hook},
	}))
}

func (n *node) close() {
	must.Do(errors.Join(n.engine.Close(context.Background()), n.recorder.Close(context.Background())))
}

func (n *node) submit(count int, script string) job.BatchID {
	specs := slices.Repeat([]job.Spec{{Hook: "h", Input: must.Get(json.Marshal(script))}}, count)
	return must.Get(n.engine.SubmitBatch(n.t.Context(), engine.Submission{Project: "p", Trigger: job.TriggerSubmit, Jobs: engine.Specs(specs...)})).Batch.ID
}

func (n *node) finish(count int, script string) {
	id := n.submit(count, script)
	must.Do(n.engine.Await(n.t.Context(), func(v *store.View) (bool, error) { return v.BatchRow(id).State != "", nil }))
}

func (n *node) figures(last string) (queue, hook service.Series) {
	all := must.Get(n.Figures(n.t.Context(), service.FiguresRequest{Last: last}))
	return all.Queues[0], all.Hooks[0]
}

func (n *node) get[T any](read func(*store.View) T) T {
	return must.Get(n.engine.Store().Get(n.t.Context(), read))
}
