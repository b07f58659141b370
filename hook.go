package ecluse

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/embedded"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/retry"
)

// Handler makes one attempt at a job. Inputs and results travel as JSON.
//
// Mark an error with [retry.Throttled], [retry.Transient] or [retry.Blocked].
// Timeouts and failed connections are transient by themselves; any other error,
// and a panic, fails the job. ctx ends on a cancel, a timeout or a shutdown, and
// the job keeps its slot until the handler returns.
type Handler[In, Out any] func(ctx context.Context, job *Job[In]) (Out, error)

// Hook is a named handler with its queue.
type Hook[In, Out any] struct {
	engine *Engine
	name   string
}

// A HookOption changes how a hook's jobs run.
type HookOption func(*hookOptions)

type hookOptions = embedded.Hook

// On puts the hook on a queue. Without it, a hook uses the queue "default":
// 3 at a time, 200 ms apart, unless the program has declared it otherwise.
func On(queue *Queue) HookOption { return func(h *hookOptions) { h.Queue = queue.name } }

// Retry replaces [retry.Default] as the policy.
func Retry(policy retry.Policy) HookOption { return func(h *hookOptions) { h.Retry = policy } }

// Timeout bounds each attempt. The default is an hour.
func Timeout(timeout time.Duration) HookOption { return func(h *hookOptions) { h.Timeout = timeout } }

// Then runs next once when a batch of this hook, or a lone job, has wholly
// succeeded. Its job's Cause holds the results.
func Then[In, Out any](next *Hook[In, Out]) HookOption {
	return func(h *hookOptions) { h.Then = next.name }
}

// OnCancel runs cleanUp once for each job that was cancelled after an attempt had started.
func OnCancel[In, Out any](cleanUp *Hook[In, Out]) HookOption {
	return func(h *hookOptions) { h.OnCancel = cleanUp.name }
}

// OnFailure runs cleanUp once for each job that failed.
func OnFailure[In, Out any](cleanUp *Hook[In, Out]) HookOption {
	return func(h *hookOptions) { h.OnFailure = cleanUp.name }
}

// Handle registers a handler under a name, and starts the hook's queued jobs.
// With a nil handler, the program submits jobs that other programs run; all of
// them should give the same options. A later call may then give the handler.
func (e *Engine) Handle[In, Out any](ctx context.Context, name string, handler Handler[In, Out], options ...HookOption) (*Hook[In, Out], error) {
	var hook embedded.Hook
	hook.Retry = retry.Default()
	for _, option := range options {
		option(&hook)
	}
	if hook.Timeout = cmp.Or(hook.Timeout, time.Hour); handler != nil {
		hook.Action = action[In, Out](handler)
	}
	if err := e.inner().DeclareHook(ctx, name, hook); err != nil {
		return nil, err
	}
	return &Hook[In, Out]{engine: e, name: name}, nil
}

// action is a handler as the engine sees it.
type action[In, Out any] Handler[In, Out]

func (handler action[In, Out]) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	event := attempt.Event()
	j := &Job[In]{
		ID: ID(event.Job.String()), Attempt: event.Attempt, Cause: causeOf(event.Cause),
		attempt: attempt, checkpoint: event.Checkpoint,
	}
	if err := decode(event.Input, &j.Input); err != nil {
		return nil, fmt.Errorf("the input does not suit the handler: %w", err)
	}
	attempt.Started()
	result, err := handler(ctx, j)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// decode leaves target alone when there is no value.
func decode(data json.RawMessage, target any) error {
	if len(data) == 0 {
		return nil
	}
	return json.Unmarshal(data, target)
}
