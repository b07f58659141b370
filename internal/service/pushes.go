package service

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
)

// Pushes is how a post-receive hook says that refs have moved.
type Pushes interface {
	// Push looks at repos now, and returns once what was pushed to them is queued.
	Push(ctx context.Context, request PushRequest) ([]Look, error)
}

// PushRequest selects repos: by Repo, else by Path, else the only one. An empty
// Project means any.
type PushRequest struct {
	Project string `json:"project,omitempty"`
	Repo    string `json:"repo,omitempty"`
	// Path is a folder of the repository, on the server's machine.
	Path string `json:"path,omitempty"`
}

// Look is what one look at a repo found.
type Look struct {
	Project string `json:"project"`
	Repo    string `json:"repo"`
	// First is set for the first sight of a repo, which starts nothing.
	First bool `json:"first_sight"`
	// Batch is nil when nothing new started a hook.
	Batch *job.Batch `json:"batch"`
}
