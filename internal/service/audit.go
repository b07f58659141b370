package service

import (
	"context"
	"time"
)

// Auditor reads the record of what operators did.
type Auditor interface {
	// Audit lists entries, newest first.
	Audit(ctx context.Context, filter AuditFilter, page Page) (List[AuditEntry], error)
}

// AuditFilter selects entries. Here, an empty project means every project.
type AuditFilter struct {
	Project      string
	Since, Until time.Time
}

// AuditEntry is one change, cancel or retry.
type AuditEntry struct {
	Change
	Project string `json:"project,omitempty"`
	// Action is a noun and a verb, such as queue.set or jobs.cancel.
	Action  string `json:"action"`
	Subject string `json:"subject"`
	// Detail says what changed, such as "concurrency: 3 → 2".
	Detail string `json:"detail,omitempty"`
}
