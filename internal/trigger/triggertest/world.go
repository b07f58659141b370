// Package triggertest runs schedules and alerts on real engines and a real
// store, for tests in simulated time.
package triggertest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
	"github.com/ecluse/ecluse/retry"
)

// Project is the name of a world's one project.
const Project = "p"

// Action is what a hook does. Nil succeeds at once.
type Action func(ctx context.Context, event job.Event) error

// World is one database, what its project file says, a wall clock and a record of every start.
type World struct {
	Queues    map[string]engine.Queue
	Hooks     map[string]engine.Hook
	Schedules map[string]schedule.Definition
	Repos     []string
	History   schedule.History

	t        testing.TB
	database string
	skew     atomic.Int64
	mu       sync.Mutex
	starts   []Start
}

// Start is one attempt, at a time on the wall clock.
type Start struct {
	At time.Time
	job.Event
}

// Simulate runs a test in simulated time.
func Simulate(t *testing.T, test func(t *testing.T, w *World)) {
	t.Helper()
	database := storetest.Database(t)
	synctest.Test(t, func(t *testing.T) { test(t, New(t, database)) })
}

// New returns a world with the queue "q", which has no limits.
func New(t testing.TB, database string) *World {
	return &World{
		t: t, database: database,
		Queues: map[string]engine.Queue{"q": {}}, Hooks: map[string]engine.Hook{}, Schedules: map[string]schedule.Definition{},
	}
}

// Now is the wall clock.
func (w *World) Now() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }

// Jump moves the wall clock, and no timer.
func (w *World) Jump(to time.Time) { w.skew.Store(int64(time.Until(to))) }

// Hook adds a hook on "q", with the default policy.
func (w *World) Hook(name string, run Action, changes ...func(*store.Hook)) {
	hook := engine.Hook{Queue: Project + "/q", Retry: retry.Default(), Action: recorded{w, run}}
	for _, change := range changes {
		change(&hook.Hook)
	}
	w.Hooks[name] = hook
}

// Listen adds the hook "notice", which runs on alerts.
func (w *World) Listen(run Action) { w.Hook("notice", run, func(h *store.Hook) { h.OnAlert = true }) }

type recorded struct {
	*World
	run Action
}

func (r recorded) Run(ctx context.Context, a job.Attempt) (json.RawMessage, error) {
	r.mu.Lock()
	r.starts = append(r.starts, Start{r.Now(), a.Event()})
	r.mu.Unlock()
	if a.Started(); r.run == nil {
		return nil, nil
	}
	return nil, r.run(ctx, a.Event())
}

// Starts lists the attempts so far of one hook, or with an empty name of all.
func (w *World) Starts(hook string) []Start {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.starts), func(s Start) bool { return hook != "" && s.Hook != hook })
}

// Notices spells what "notice" has been told so far, such as "hook work open".
func (w *World) Notices() (notices []string) {
	for _, start := range w.Starts("notice") {
		alert := start.Cause.Alert
		notices = append(notices, alert.Kind+" "+alert.Subject+" "+alert.State)
	}
	return notices
}

// Takes is an action that lasts a while, unless it is stopped.
func Takes(d time.Duration) Action {
	return func(ctx context.Context, _ job.Event) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Want fails the test unless a list is as expected.
func Want[T comparable](t testing.TB, what string, got []T, expected ...T) {
	t.Helper()
	if !slices.Equal(got, expected) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, expected)
	}
}
