package job

import (
	"context"
	"encoding/json"
	"io"

	"github.com/ecluse/ecluse/internal/gate"
)

// Action turns an event into an outcome.
type Action interface {
	// Run makes one attempt, and returns a JSON result or an error for
	// retry.Judge. When ctx ends (a cancel, a timeout, a shutdown) it stops, and
	// returns only once everything that it started has gone. Neither the
	// result, the error nor anything given to attempt may hold a secret.
	Run(ctx context.Context, attempt Attempt) (json.RawMessage, error)
}

// Attempt is an action's view of one try of a job. It is safe for concurrent
// use, until Run returns.
type Attempt interface {
	Event() Event
	// Started marks the moment at which the provider is reached. A paced queue
	// starts nothing else until then, and spaces the next start from it.
	Started()
	// Log keeps the start and the end of what is written to it, and never fails.
	Log() io.Writer
	Progress(progress Progress)
	Count(name string, n int64)
	// Spent replaces the cost that was reserved with the real one.
	Spent(cost int64)
	// Observe passes on what the provider's rate-limit headers said.
	Observe(quotas []gate.Quota)
	// Checkpoint returns once state is on disk for the next attempt and on_cancel.
	Checkpoint(state json.RawMessage) error
	// Spawn adds a job to the batch if this attempt succeeds.
	Spawn(spec Spec) error
	// SaveArtifact keeps a file with the job, in place of any of that name.
	SaveArtifact(name string, content io.Reader) error
	// Token lets this attempt call gateways, until it ends.
	Token() string
}
