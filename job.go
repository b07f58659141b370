package ecluse

import (
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/provider/parse"
)

// Job is one attempt, as its handler sees it. Its methods are safe for
// concurrent use until the handler returns.
type Job[In any] struct {
	// ID is the same on every attempt, so it serves as an idempotency key.
	ID ID
	// Attempt counts from 1.
	Attempt int
	Input   In
	// Cause is set for a follow-up.
	Cause *Cause

	attempt    job.Attempt
	checkpoint json.RawMessage
}

// Cause is what a follow-up is about.
type Cause struct {
	// Job is the one that was cancelled or failed, for [OnCancel] and [OnFailure].
	Job Status
	// Batch is the one that succeeded, for [Then]. Results are its jobs', in the
	// order of submission, and Truncated is set if they were too large to list.
	Batch     BatchStatus
	Results   []json.RawMessage
	Truncated bool
}

func causeOf(cause *job.Cause) *Cause {
	switch {
	case cause != nil && cause.Job != nil:
		return &Cause{Job: statusOf(*cause.Job)}
	case cause != nil && cause.Batch != nil:
		return &Cause{Batch: batchStatusOf(cause.Batch.Batch), Results: cause.Batch.Results, Truncated: cause.Batch.Truncated}
	}
	return nil
}

// Progress says how far the attempt has come, from 0 to 100. It is cheap.
func (j *Job[In]) Progress(percent int, step, message string) {
	j.attempt.Progress(job.Progress{Percent: percent, Step: step, Message: message})
}

// Count adds to a named total of the job and of its batch.
func (j *Job[In]) Count(name string, n int64) { j.attempt.Count(name, n) }

// Spent replaces the [Cost] that was reserved with the real one.
func (j *Job[In]) Spent(cost int64) { j.attempt.Spent(cost) }

// Observe shows a provider's rate-limit headers to an adaptive queue, which
// then slows down before the first refusal.
func (j *Job[In]) Observe(header http.Header) { j.attempt.Observe(parse.Quotas(header, time.Now())) }

// Log is kept with the job.
func (j *Job[In]) Log() io.Writer { return j.attempt.Log() }

// SaveArtifact keeps a file with the job.
func (j *Job[In]) SaveArtifact(name string, content io.Reader) error {
	return j.attempt.SaveArtifact(name, content)
}

// Checkpoint stores state for the next attempt and for OnCancel, and returns once it is on disk.
func (j *Job[In]) Checkpoint(state any) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return j.attempt.Checkpoint(data)
}

// Restore reads an earlier attempt's checkpoint into state, which it leaves alone if there is none.
func (j *Job[In]) Restore(state any) error { return decode(j.checkpoint, state) }

// Spawn adds a job of hook to this job's batch, if this attempt succeeds.
func (j *Job[In]) Spawn[Input, Out any](hook *Hook[Input, Out], input Input, options ...JobOption) error {
	chosen, err := hook.batched(input, options)
	if err != nil {
		return err
	}
	return j.attempt.Spawn(job.Spec{Hook: hook.name, Options: chosen})
}
