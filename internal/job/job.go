// Package job is the vocabulary that every layer shares: jobs, batches, the
// event that an action is handed, and how a job moves between states.
package job

import (
	"encoding/json"
	"time"
)

// State is where a job stands.
type State string

// The states of a job. One in backoff is Queued, with a due time.
const (
	Queued     State = "queued"
	Running    State = "running"
	Cancelling State = "cancelling"
	Succeeded  State = "succeeded"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// States lists every state, in the order of a job's life.
func States() []State { return []State{Queued, Running, Cancelling, Succeeded, Failed, Cancelled} }

// Ended reports whether s is final.
func (s State) Ended() bool { return s == Succeeded || s == Failed || s == Cancelled }

// Trigger is what created a job.
type Trigger string

// The triggers. The last three make follow-ups.
const (
	TriggerSubmit    Trigger = "submit"
	TriggerRun       Trigger = "run"
	TriggerPush      Trigger = "push"
	TriggerBackfill  Trigger = "backfill"
	TriggerSchedule  Trigger = "schedule"
	TriggerAlert     Trigger = "alert"
	TriggerSpawn     Trigger = "spawn"
	TriggerThen      Trigger = "then"
	TriggerOnCancel  Trigger = "on_cancel"
	TriggerOnFailure Trigger = "on_failure"
)

// CleansUp reports whether the trigger's jobs clean up after another job.
func (t Trigger) CleansUp() bool { return t == TriggerOnCancel || t == TriggerOnFailure }

// Triggers lists every trigger.
func Triggers() []Trigger {
	return []Trigger{
		TriggerSubmit, TriggerRun, TriggerPush, TriggerBackfill, TriggerSchedule,
		TriggerAlert, TriggerSpawn, TriggerThen, TriggerOnCancel, TriggerOnFailure,
	}
}

// Job is one run of a hook, as users see it.
type Job struct {
	ID      ID      `json:"id"`
	Project string  `json:"project"`
	Hook    string  `json:"hook"`
	Trigger Trigger `json:"trigger"`
	State   State   `json:"state"`
	// Attempts counts every attempt that started, throttled ones too.
	Attempts int `json:"attempts"`
	// Partial marks a job that ended badly after a provider may have acted on it.
	Partial bool `json:"partial"`
	Progress
	Result json.RawMessage `json:"result"`
	// Error is why the job failed, or why its last attempt did.
	Error     *string `json:"error"`
	ErrorKind string  `json:"error_kind,omitempty"`

	// Title says what the job is about: a commit's short id and subject, say.
	Title    string          `json:"title,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
	Batch    BatchID         `json:"batch,omitzero"`
	Queue    string          `json:"queue"`
	Key      string          `json:"key,omitempty"`
	Priority int             `json:"priority,omitempty"`
	Cost     int64           `json:"cost,omitempty"`
	Counts   Counts          `json:"counts,omitempty"`
	// Checkpoint is the last one that an attempt reported.
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
	// Waiting says in plain words why a queued job has not started.
	Waiting       string    `json:"waiting,omitempty"`
	WaitingPhrase Phrase    `json:"waiting_phrase,omitzero"`
	FollowUp      *FollowUp `json:"follow_up,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	DueAt     time.Time `json:"due_at,omitzero"`
	// StartedAt is when the latest attempt started.
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	// ArchivedIn is the file of the archive that holds it, once it has left the store.
	ArchivedIn string `json:"archived_in,omitempty"`
}

// Progress is how far an attempt says it has come.
type Progress struct {
	Percent int    `json:"progress"`
	Step    string `json:"step,omitempty"`
	Message string `json:"message,omitempty"`
}

// Counts are named totals that jobs report, such as vectors written.
type Counts map[string]int64

// Plus adds other to c, which may be nil, and returns it.
func (c Counts) Plus(other Counts) Counts {
	if c == nil && len(other) > 0 {
		c = make(Counts, len(other))
	}
	for name, n := range other {
		c[name] += n
	}
	return c
}

// FollowUp is the on_cancel or on_failure job that an ending caused.
type FollowUp struct {
	ID    ID     `json:"id"`
	Hook  string `json:"hook"`
	State State  `json:"state"`
}

// Interrupted is the outcome of an attempt that was stopped from outside, by a shutdown say.
const Interrupted = "interrupted"

// Try is the record of one attempt.
type Try struct {
	Number    int       `json:"number"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	// Outcome is a verdict, or running, succeeded, cancelled or interrupted.
	Outcome string `json:"outcome"`
	Error   string `json:"error,omitempty"`
}

// Artifact is a file kept with a job. Its name is a clean, relative slash path.
type Artifact struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}
