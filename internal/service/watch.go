package service

import (
	"context"
	"iter"

	"github.com/ecluse/ecluse/internal/job"
)

// MaxFollowed bounds the jobs and batches that one watch names.
const MaxFollowed = 1000

// Watcher follows work live.
type Watcher interface {
	// Watch yields a snapshot and then changes, about ten times a second at
	// most, until ctx ends, the caller stops or an error is yielded. A slow
	// reader gets the latest values and slows nobody. Updates are shared
	// between watchers and must not be modified.
	Watch(ctx context.Context, request WatchRequest) iter.Seq2[*Update, error]
}

// WatchRequest says what to follow.
type WatchRequest struct {
	// Project narrows the watch. Here, empty means every project.
	Project string `json:"project,omitempty"`
	// Jobs and Batches are in the snapshot whatever their state, and their
	// changes are never omitted.
	Jobs    []job.ID      `json:"jobs,omitempty"`
	Batches []job.BatchID `json:"batches,omitempty"`
	// Only leaves out all but those, and the running jobs of those batches.
	Only bool `json:"only,omitempty"`
	// Cursor, from an earlier update, adds what has ended since to the snapshot.
	Cursor string `json:"cursor,omitempty"`
}

// Update holds the present state of the jobs and batches that changed. Its
// jobs come without input, checkpoint or result.
type Update struct {
	// Type is "snapshot" or "change".
	Type    string      `json:"type"`
	Cursor  string      `json:"cursor"`
	Jobs    []job.Job   `json:"jobs"`
	Batches []job.Batch `json:"batches"`
	// Truncated is set when more changed than one update lists.
	Truncated bool `json:"truncated,omitempty"`
	// Unknown lists the followed ids that do not exist, or are not visible.
	Unknown []string `json:"unknown,omitempty"`
}
