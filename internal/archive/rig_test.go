package archive

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/retry"
)

type action func(ctx context.Context, a job.Attempt) error

func (run action) Run(ctx context.Context, a job.Attempt) (json.RawMessage, error) {
	return a.Event().Input, run(ctx, a)
}

const (
	binaryLog    = "not text: \xff\x00\n"
	artifactName = `site/a\b é.bin`
)

// artifact spans several stored parts.
func artifact() string { return strings.Repeat("0123456789\x00\xff", 250_000) }

func hooks() map[string]engine.Hook {
	hook := func(onFailure string, run action) engine.Hook {
		return engine.Hook{Action: run, Queue: "p/q", Retry: retry.Policy{Attempts: 2}, OnFailure: onFailure}
	}
	succeed := func(context.Context, job.Attempt) error { return nil }
	fail := func(context.Context, job.Attempt) error { return errors.New("broken") }
	return map[string]engine.Hook{
		"echo":  hook("", succeed),
		"fail":  hook("", fail),
		"messy": hook("stuck", fail),
		"stuck": {Hook: store.Hook{Queue: "p/q"}}, // With no action, its jobs stay queued.
		"files": hook("", func(_ context.Context, a job.Attempt) error {
			_, _ = a.Log().Write([]byte(binaryLog))
			if a.Event().Attempt == 1 {
				return &retry.Error{Verdict: retry.VerdictTransient, Err: errors.New("not yet")}
			}
			return a.SaveArtifact(artifactName, strings.NewReader(artifact()))
		}),
	}
}

// node is a server of the project "p", whose keeper finds that all finished work has expired.
type node struct {
	Keeper
	t        testing.TB
	database string
}

func start(t testing.TB) *node {
	return join(t, storetest.Database(t), filepath.Join(t.TempDir(), "archive"))
}

func join(t testing.TB, database, folder string) *node {
	s := storetest.Open(t, database)
	e := must.Get(engine.Open(t.Context(), s, engine.Options{Scope: engine.AllWork}))
	n := &node{t: t, database: database, Folder: folder, Store: s, Engine: e, Logger: slog.Default()}
	n.keep(time.Nanosecond)
	t.Cleanup(func() { must.Do(e.Close(context.Background())) })
	must.Do(e.Declare(t.Context(), engine.Project{Name: "p", Hooks: hooks(), Queues: map[string]engine.Queue{"q": {}}}))
	return n
}

func (n *node) keep(keep time.Duration) {
	n.Keep = func() map[string]time.Duration { return map[string]time.Duration{"p": keep} }
}

func (n *node) restart() *node {
	must.Do(n.Engine.Close(context.Background()))
	return join(n.t, n.database, n.Folder)
}

func (n *node) sweep() { must.Do(n.Sweep(n.t.Context())) }

func (n *node) await(done func(v *store.View) bool) {
	ctx, cancel := context.WithTimeout(n.t.Context(), time.Minute)
	defer cancel()
	must.Do(n.Engine.Await(ctx, func(v *store.View) (bool, error) { return done(v), nil }))
}

// finish runs one job that belongs to no batch.
func (n *node) finish(spec job.Spec, idempotencyKey string) job.ID {
	id := must.Get(n.Engine.Submit(n.t.Context(), "p", spec, idempotencyKey)).ID
	n.await(func(v *store.View) bool { return len(v.EndedAmong([]job.ID{id})) == 1 })
	return id
}

func (n *node) submit(specs ...job.Spec) engine.Receipt {
	return must.Get(n.Engine.SubmitBatch(n.t.Context(), engine.Submission{Project: "p", Trigger: job.TriggerSubmit, Jobs: engine.Specs(specs...)}))
}

func (n *node) finishBatch(specs ...job.Spec) job.BatchID {
	id := n.submit(specs...).Batch.ID
	n.await(func(v *store.View) bool { return v.BatchRow(id).State != "" })
	return id
}

func (n *node) get[T any](read func(*store.View) T) T {
	return must.Get(n.Store.Get(n.t.Context(), read))
}

func (n *node) stored() []job.ID { return n.selected(job.Filter{}) }

func (n *node) selected(f job.Filter) []job.ID {
	return n.get(func(v *store.View) []job.ID { return v.Select(f, 1_000_000) })
}

// archived lists every record of every file that readers see, duplicates included.
func (n *node) archived() (ids []job.ID) {
	for _, f := range must.Get(n.files(n.t.Context(), scopeOf(job.Filter{}))) {
		must.Do(n.scan(f, func(j *job.Job, _ []byte) error {
			ids = append(ids, j.ID)
			return nil
		}))
	}
	return ids
}
