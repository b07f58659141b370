package service

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// Alerts reads what keeps going wrong. Here, an empty project means every project.
type Alerts interface {
	// Alerts lists alerts, newest first.
	Alerts(ctx context.Context, filter AlertFilter, page Page) (List[job.Alert], error)
	// ErrorKinds lists the ways in which attempts have failed, latest first.
	ErrorKinds(ctx context.Context, project string) ([]ErrorKind, error)
}

// AlertFilter selects alerts.
type AlertFilter struct {
	Project string
	// State is open, cleared, or empty for both.
	State string
}

// ErrorKind counts the attempts of one hook, on one queue, that failed alike.
type ErrorKind struct {
	Project string `json:"project"`
	Hook    string `json:"hook"`
	// Queue is "project/name".
	Queue string `json:"queue"`
	// Kind is a few words, such as "http 503" or "timeout".
	Kind        string    `json:"kind"`
	Count       int64     `json:"count"`
	LastAt      time.Time `json:"last_at"`
	LastJob     job.ID    `json:"last_job"`
	LastMessage string    `json:"last_message"`
}
