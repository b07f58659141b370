package job

import (
	"encoding/json"
	"time"
)

// Event is what an action is handed. Parts that do not apply are left out.
type Event struct {
	Job     ID              `json:"job"`
	Attempt int             `json:"attempt"`
	Project string          `json:"project"`
	Hook    string          `json:"hook"`
	Trigger Trigger         `json:"trigger"`
	Input   json.RawMessage `json:"input,omitempty"`
	Origin
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
}

// Origin is the part of an event that its trigger supplies.
type Origin struct {
	Push   *Push   `json:"push,omitempty"`
	Window *Window `json:"window,omitempty"`
	Cause  *Cause  `json:"cause,omitempty"`
}

// Push is a move of one ref, real or simulated.
type Push struct {
	Repo   string `json:"repo"`
	Ref    string `json:"ref"`
	Branch string `json:"branch,omitempty"`
	Tag    string `json:"tag,omitempty"`
	// Before and After bound this job's commits; Tip is where the ref stands.
	Before  string   `json:"before"`
	After   string   `json:"after"`
	Tip     string   `json:"tip"`
	Forced  bool     `json:"forced"`
	Commits []Commit `json:"commits"`
	// Truncated is set when commits or their files were too many to list.
	Truncated bool `json:"truncated,omitempty"`
}

// Commit lists its files against its first parent. Date is the committer's.
type Commit struct {
	ID       string    `json:"id"`
	Parents  []string  `json:"parents"`
	Author   Author    `json:"author"`
	Date     time.Time `json:"date"`
	Message  string    `json:"message"`
	Added    []string  `json:"added"`
	Modified []string  `json:"modified"`
	Removed  []string  `json:"removed"`
}

// Author is who wrote a commit.
type Author struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Window is the span of time that a scheduled run or a backfill covers.
type Window struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

// Cause is what a follow-up or an alert hook is about. One field is set.
type Cause struct {
	Job   *Job        `json:"job,omitempty"`
	Batch *EndedBatch `json:"batch,omitempty"`
	Alert *Alert      `json:"alert,omitempty"`
}

// EndedBatch is a batch with its jobs' results, in the order of submission.
type EndedBatch struct {
	Batch
	Hook    string            `json:"hook"`
	Results []json.RawMessage `json:"results"`
	// Truncated is set when the results were too large to list them all.
	Truncated bool `json:"truncated,omitempty"`
}

// The states of an alert.
const (
	AlertOpen    = "open"
	AlertCleared = "cleared"
)

// Alert says that something keeps going wrong, or has recovered.
type Alert struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	// Kind is hook, queue, schedule or repo, and Subject the name of that one.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	// State is open or cleared.
	State     string    `json:"state"`
	Message   string    `json:"message"`
	Phrase    Phrase    `json:"phrase,omitzero"`
	Job       ID        `json:"job,omitzero"`
	OpenedAt  time.Time `json:"opened_at"`
	ClearedAt time.Time `json:"cleared_at,omitzero"`
}
