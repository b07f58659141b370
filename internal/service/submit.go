package service

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// Submitter creates work. Each method returns once that work is on disk.
type Submitter interface {
	Submit(ctx context.Context, request JobRequest) (job.Job, error)
	// SubmitBatch queues all of the jobs or none.
	SubmitBatch(ctx context.Context, request BatchRequest) (job.Batch, error)
	// Run starts a test run of a hook.
	Run(ctx context.Context, request RunRequest) (job.Batch, error)
	Backfill(ctx context.Context, request BackfillRequest) (Backfill, error)
}

// JobRequest asks for one job.
type JobRequest struct {
	Project, Hook string
	job.Options
	// IdempotencyKey makes a repeat of the request return the same job.
	IdempotencyKey string
}

// BatchRequest asks for many jobs of one hook.
type BatchRequest struct {
	Project, Hook string
	// Jobs is read once. An error from it abandons the batch and is returned.
	Jobs iter.Seq2[job.Options, error]
	// IdempotencyKey makes a repeat of the request return the same batch.
	IdempotencyKey string
}

// RunRequest asks for a test run.
type RunRequest struct {
	Project string          `json:"-"`
	Hook    string          `json:"-"`
	Input   json.RawMessage `json:"input,omitempty"`
	// Commit is the revision to simulate a push of. A push hook defaults to
	// the tip of its repo's default branch.
	Commit string `json:"commit,omitempty"`
	Repo   string `json:"repo,omitempty"`
}

// BackfillRequest asks for push hooks to run over recent commits.
type BackfillRequest struct {
	Project string `json:"-"`
	// Since and Until are as users type them: 7d, a date, or "all".
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	// Max caps the commits for each repo and hook: nil is the default, 0 no cap.
	Max         *int     `json:"max,omitempty"`
	Repos       []string `json:"repos,omitempty"`
	Branches    []string `json:"branches,omitempty"`
	AllBranches bool     `json:"all_branches,omitempty"`
	Hooks       []string `json:"hooks,omitempty"`
	Force       bool     `json:"force,omitempty"`
	DryRun      bool     `json:"dry_run,omitempty"`
}

// Backfill is a plan and, unless it was a dry run, the batch made from it.
type Backfill struct {
	Plan  Plan       `json:"plan"`
	Batch *job.Batch `json:"batch,omitempty"`
	// Resumed are earlier, unfinished batches that hold some of these commits.
	// The backfill is done when they have ended too.
	Resumed []job.BatchID `json:"resumed,omitempty"`
}

// Plan is what a backfill would queue.
type Plan struct {
	Window job.Window `json:"window"`
	// Commits counts the different commits taken, whether queued or skipped.
	Commits int64 `json:"commits"`
	PlanCounts
	// LeastSeconds is the least time in which the limits let the jobs start.
	LeastSeconds float64    `json:"least_seconds"`
	Parts        []PlanPart `json:"parts"`
}

// PlanCounts says what became of the commits that passed the filters.
type PlanCounts struct {
	Jobs int64 `json:"jobs"`
	// Skipped were done or in hand; Capped were left out by the cap.
	Skipped int64 `json:"skipped"`
	Capped  int64 `json:"capped"`
}

// PlanPart is the plan for one repo and hook.
type PlanPart struct {
	Repo     string   `json:"repo"`
	Hook     string   `json:"hook"`
	Queue    string   `json:"queue"`
	Branches []string `json:"branches"`
	PlanCounts
	// Commits lists the first MaxPlanCommits taken, oldest first.
	Commits []PlanCommit `json:"commits"`
}

// MaxPlanCommits bounds the commits that a PlanPart lists.
const MaxPlanCommits = 200

// PlanCommit is one commit of a plan.
type PlanCommit struct {
	ID      string    `json:"id"`
	Date    time.Time `json:"date"`
	Subject string    `json:"subject"`
	Skipped bool      `json:"skipped,omitempty"`
}
