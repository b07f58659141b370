package ecluse

import (
	"encoding/json"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// ID names a job, as the command line and the API do.
type ID string

// BatchID names a batch.
type BatchID string

// State is where a job or a batch stands.
type State string

// The states of a job. One in backoff is Queued, and the last three are final.
const (
	Queued     State = "queued"
	Running    State = "running"
	Cancelling State = "cancelling"
	Succeeded  State = "succeeded"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Status is a job as it stands.
type Status struct {
	ID    ID
	Hook  string
	State State
	// Attempts counts every attempt that started, throttled ones too.
	Attempts int
	// Partial marks a job that ended badly after a provider may have acted on it.
	Partial bool
	// Percent, Step and Message are what [Job.Progress] last reported, and Counts
	// the totals of [Job.Count].
	Percent       int
	Step, Message string
	Counts        map[string]int64
	// Input, Result and Checkpoint are JSON, or empty.
	Input, Result, Checkpoint json.RawMessage
	// Error is why the job failed, or why its last attempt did.
	Error string
	// Waiting says in plain words why a queued job has not started.
	Waiting string
	// Batch is the batch that holds the job, and FollowUp the job that [OnCancel]
	// or [OnFailure] made of its ending. Either may be empty.
	Batch    BatchID
	FollowUp ID
	// EndedAt is zero until the job has ended.
	CreatedAt, EndedAt time.Time
}

func statusOf(j job.Job) Status {
	status := Status{
		ID: ID(j.ID.String()), Hook: j.Hook, State: State(j.State), Attempts: j.Attempts, Partial: j.Partial,
		Percent: j.Percent, Step: j.Step, Message: j.Message, Counts: j.Counts,
		Input: j.Input, Result: j.Result, Checkpoint: j.Checkpoint,
		Waiting: j.Waiting, CreatedAt: j.CreatedAt, EndedAt: j.EndedAt,
	}
	if j.Error != nil {
		status.Error = *j.Error
	}
	if j.Batch != 0 {
		status.Batch = BatchID(j.Batch.String())
	}
	if j.FollowUp != nil {
		status.FollowUp = ID(j.FollowUp.ID.String())
	}
	return status
}

// BatchStatus is a batch as it stands.
type BatchStatus struct {
	ID BatchID
	// State is the worst of the endings, once every job and follow-up has ended.
	State State
	// These count the jobs that were submitted or spawned.
	Total, Queued, Running, Succeeded, Failed, Cancelled int64
	// Throttled counts the attempts that were refused.
	Throttled int64
	// Percent is how far the batch has come, and Counts the totals of [Job.Count].
	Percent int
	Counts  map[string]int64
	// Waiting says in plain words why its queued jobs have not started.
	Waiting string
	// EndedAt is zero until State is final.
	CreatedAt, EndedAt time.Time
}

func batchStatusOf(b job.Batch) BatchStatus {
	return BatchStatus{
		ID: BatchID(b.ID.String()), State: State(b.State),
		Total: b.Total, Queued: b.Queued, Running: b.Running, Succeeded: b.Succeeded, Failed: b.Failed, Cancelled: b.Cancelled,
		Throttled: b.Usage.Throttled, Percent: b.Percent, Counts: b.Counts, Waiting: b.Waiting,
		CreatedAt: b.CreatedAt, EndedAt: b.EndedAt,
	}
}
