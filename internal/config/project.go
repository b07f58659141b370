// Package config reads project files: which repos to watch, which queues protect
// which providers, and which hooks may run. What it returns is checked and has
// its defaults filled in, so no other package knows of YAML.
package config

import (
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/retry"
)

// DefaultQueue is the queue of hooks that name none. Every project has it.
const DefaultQueue = "default"

// Project is one file.
type Project struct {
	Name string
	// File is the file's absolute path, and Dir its folder.
	File, Dir string
	Location  *time.Location
	// Keep is how long finished jobs stay in the store.
	Keep   time.Duration
	Repos  map[string]*Repo
	Queues map[string]*Queue
	Hooks  map[string]*Hook
	// Secrets are the values taken from the environment, other than for names and limits.
	Secrets []string
	// Digest changes with the file's meaning, but not with its layout or its secrets.
	Digest string
}

// Repo is a git repository.
type Repo struct {
	Name string
	// URL is an absolute path when Local is set.
	URL                  string
	Local                bool
	Token, WebhookSecret string
	// Poll is the time between two looks at the repo, or zero for none.
	Poll time.Duration
	// Unset is the error for the variables that the repo lacks. While it is
	// not nil, the repo must not be used.
	Unset error
}

// Queue holds the limits that protect one provider.
type Queue struct {
	Name   string
	Limits gate.Limits
	Retry  Retry
	// Upstream is set when the queue is a gateway too.
	Upstream *Upstream
	// Unset is the error for the variables that Upstream lacks. The limits are always whole.
	Unset error
}

// Upstream is where a gateway forwards its calls, and the headers that it adds.
type Upstream struct {
	URL     string
	Headers map[string]string
}

// Retry is a policy with the exit codes that count as transient beside 75.
type Retry struct {
	retry.Policy
	OnExit []int
}

// RetryOverride holds the retry keys that one place in a file sets. The rest are nil.
type RetryOverride struct {
	Attempts            *int
	Base, Max, Patience *time.Duration
	Multiplier, Jitter  *float64
	OnExit              []int
}

// Over returns base with these keys replaced. A base wait that is set without
// a max raises the max to match, so that it is never silently cut.
func (o RetryOverride) Over(base Retry) Retry {
	override(&base.Attempts, o.Attempts)
	override(&base.Base, o.Base)
	override(&base.Multiplier, o.Multiplier)
	override(&base.Jitter, o.Jitter)
	override(&base.Patience, o.Patience)
	base.Max = max(base.Max, base.Base)
	override(&base.Max, o.Max)
	if o.OnExit != nil {
		base.OnExit = o.OnExit
	}
	return base
}

func override[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
