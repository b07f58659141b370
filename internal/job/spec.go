package job

import (
	"encoding/json"
	"time"
)

// The limits on what one job may carry.
const (
	MaxInputBytes      = 1 << 20
	MaxResultBytes     = 1 << 20
	MaxCheckpointBytes = 1 << 20
	MaxOriginBytes     = 16 << 20
	MaxKeyBytes        = 512
	MaxPriority        = 1000
	MaxSpawns          = 100_000
	MaxArtifacts       = 1000
	MaxArtifactBytes   = 256 << 20
	MaxBatchJobs       = 2_000_000
)

// Options are what a caller may choose for one job.
type Options struct {
	Input json.RawMessage `json:"input,omitempty"`
	// Marshalled is set when Input came from json.Marshal, and need not be parsed again.
	Marshalled bool `json:"-"`
	// Key groups jobs under the queue's per_key limits.
	Key string `json:"key,omitempty"`
	// Priority runs from -MaxPriority to MaxPriority; higher goes first.
	Priority int `json:"priority,omitempty"`
	// Cost is reserved from the queue's budget at each start.
	Cost  int64     `json:"cost,omitempty"`
	RunAt time.Time `json:"run_at,omitzero"`
}

// Spec describes a job to create.
type Spec struct {
	Hook string `json:"hook"`
	Options
	Title  string `json:"-"`
	Origin Origin `json:"-"`
	// Once names work, such as a commit, that the hook does a single time.
	// The job is skipped when the hook has done it or has it in hand.
	Once string `json:"-"`
	// Chain names a line of the hook's jobs that run one at a time, in order.
	Chain string `json:"-"`
}
