// Package eclusetest tests handlers on a real engine, over a throwaway store.
// It works inside testing/synctest, where delays and backoffs take no time.
package eclusetest

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/retry"
)

// Open returns an engine on an empty store. The end of the test stops its handlers.
func Open(t testing.TB) *ecluse.Engine {
	t.Helper()
	engine, err := ecluse.Open(t.Context(), ecluse.Config{Database: filepath.Join(t.TempDir(), "ecluse.db")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(t.Context()); err != nil {
			t.Error(err)
		}
	})
	return engine
}

// Outcome is what came of one attempt.
type Outcome[Out any] struct {
	Result Out
	// Err is the handler's own error, and Verdict what the engine makes of it.
	// Both are empty on success.
	Err     error
	Verdict retry.Verdict
	// Status holds what the handler reported: progress, counts, and after a failure its checkpoint.
	Status ecluse.Status
}

// Run makes a single attempt at a job. Its input and result go through JSON, as they would for real.
func Run[In, Out any](t testing.TB, handler ecluse.Handler[In, Out], input In) (outcome Outcome[Out]) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	hook, err := Open(t).Handle(t.Context(), "test", func(ctx context.Context, job *ecluse.Job[In]) (result Out, _ error) {
		if result, outcome.Err = handler(ctx, job); outcome.Err != nil {
			outcome.Verdict = retry.Judge(outcome.Err).Verdict
			return result, retry.Permanent(outcome.Err)
		}
		return result, nil
	})
	check(err)
	ticket, err := hook.Submit(t.Context(), input)
	check(err)
	outcome.Result, err = ticket.Wait(t.Context())
	if _, ended := errors.AsType[*ecluse.JobError](err); !ended || outcome.Err == nil {
		check(err)
	}
	outcome.Status, err = ticket.Status(t.Context())
	check(err)
	return outcome
}
