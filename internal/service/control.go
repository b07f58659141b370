package service

import (
	"context"

	"github.com/ecluse/ecluse/internal/job"
)

// Controller stops and restarts work. An empty filter is refused.
type Controller interface {
	Cancel(ctx context.Context, request Selection) (job.Cancellation, error)
	// Retry queues failed jobs again, and cancelled ones when the filter names
	// their ids or that state.
	Retry(ctx context.Context, request Selection) (job.Revival, error)
	// Resume carries on an interrupted batch. A server does so by itself.
	Resume(ctx context.Context, id job.BatchID) (job.Batch, error)
}

// Selection is the jobs to act on, and why.
type Selection struct {
	job.Filter
	// Limit acts on the newest so many alone. Zero means all.
	Limit  int    `json:"limit,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
	Reason string `json:"reason,omitempty"`
}
