package service

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// Projects describes what the project files say may run. It shows no command,
// host or secret.
type Projects interface {
	Projects(ctx context.Context, request ProjectsRequest) ([]Project, error)
}

// ProjectsRequest says how much to describe.
type ProjectsRequest struct {
	// Brief leaves out the hooks, which may be thousands.
	Brief bool
}

// Project is one loaded file.
type Project struct {
	Name     string `json:"name"`
	Timezone string `json:"timezone"`
	Repos    []Repo `json:"repos"`
	Hooks    []Hook `json:"hooks"`
	// Warnings are what an operator should mend, such as an edit that was refused.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Warning is a sentence in English, and the same as a phrase.
type Warning struct {
	Message string     `json:"message"`
	Phrase  job.Phrase `json:"phrase"`
}

// Repo is a repository and how the last look at it went.
type Repo struct {
	Name     string    `json:"name"`
	LookedAt time.Time `json:"looked_at,omitzero"`
	Error    string    `json:"error,omitempty"`
}

// Hook is a named action with its triggers.
type Hook struct {
	Name string `json:"name"`
	// Action is run, http, agent, index, notify or go.
	Action string `json:"action"`
	// Queue is "project/name".
	Queue string `json:"queue"`
	// Triggers are among push, schedule and alert.
	Triggers  []string `json:"triggers"`
	Retry     Retry    `json:"retry"`
	Timeout   string   `json:"timeout"`
	Then      string   `json:"then,omitempty"`
	OnCancel  string   `json:"on_cancel,omitempty"`
	OnFailure string   `json:"on_failure,omitempty"`
}

// Retry is a retry policy, with its durations as users type them.
type Retry struct {
	Attempts   int     `json:"attempts"`
	Base       string  `json:"base"`
	Multiplier float64 `json:"multiplier"`
	Max        string  `json:"max"`
	Patience   string  `json:"patience"`
}
