package service

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
)

// Queues shows and changes live limits.
type Queues interface {
	// Queues lists one project's queues, or with an empty name every project's.
	Queues(ctx context.Context, project string) ([]Queue, error)
	SetQueue(ctx context.Context, change QueueChange) (Queue, error)
	PauseQueue(ctx context.Context, change QueueChange) (Queue, error)
	// ResumeQueue lifts an operator's pause, and any hold.
	ResumeQueue(ctx context.Context, change QueueChange) (Queue, error)
	// ResetQueue drops every override and the learned pace.
	ResetQueue(ctx context.Context, change QueueChange) (Queue, error)
}

// QueueChange names a queue and says why it is being changed.
type QueueChange struct {
	Project string `json:"-"`
	Queue   string `json:"-"`
	// Settings are the new values for SetQueue, as users type them:
	// "2", "500ms", "500/1m, 10000/1d", "true", or "none" to lift a limit.
	Settings map[gate.Setting]string `json:"settings,omitempty"`
	Reason   string                  `json:"reason,omitempty"`
}

// Queue is a queue's limits and what it is doing.
type Queue struct {
	Project  string         `json:"project"`
	Name     string         `json:"name"`
	Settings []QueueSetting `json:"settings"`
	Queued   int64          `json:"queued"`
	Running  int64          `json:"running"`
	// State is idle, running, waiting, throttled, held or paused.
	State string `json:"state"`
	// Waiting says in plain words why nothing can start now, and OpensAt when it can.
	Waiting       string     `json:"waiting,omitempty"`
	WaitingPhrase job.Phrase `json:"waiting_phrase,omitzero"`
	OpensAt       time.Time  `json:"opens_at,omitzero"`
	Paused        *Change    `json:"paused,omitempty"`
	// LimitPerSecond is the steady pace that the limits allow, and
	// LearnedPerSecond the one learned from the provider. Zero means none.
	LimitPerSecond   float64 `json:"limit_per_second,omitempty"`
	LearnedPerSecond float64 `json:"learned_per_second,omitempty"`
	// LearnedConcurrency is the most calls at a time that the provider takes, where that is known.
	LearnedConcurrency int `json:"learned_concurrency,omitempty"`
	// Learned explains the learned pace.
	Learned string `json:"learned,omitempty"`
	Gateway bool   `json:"gateway,omitempty"`
}

// QueueSetting is the value in force beside the file's.
type QueueSetting struct {
	Name     gate.Setting `json:"name"`
	Value    string       `json:"value"`
	File     string       `json:"file"`
	Override *Change      `json:"override,omitempty"`
}

// Change is who changed something, when and why.
type Change struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}
