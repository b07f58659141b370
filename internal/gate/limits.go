// Package gate answers one question: may this start now? It is arithmetic
// alone. Every function takes the time as an argument, and a State can be
// stored, so the in-memory limiter, the durable queues and the gateway share it.
package gate

import "time"

// Limits are what a queue may never exceed. The zero value limits nothing.
type Limits struct {
	// Concurrency caps the starts that are in flight at once.
	Concurrency int `json:"concurrency,omitempty"`
	// MinDelay is the least time between two starts.
	MinDelay time.Duration `json:"min_delay,omitempty"`
	// Rates cap the starts in any window of their length.
	Rates []Rate `json:"rate,omitempty"`
	// Budgets cap the cost spent in any window of their length.
	Budgets []Rate `json:"budget,omitempty"`
	// PerKey applies to each job key by itself.
	PerKey KeyLimits `json:"per_key,omitzero"`
	// Adaptive slows the queue below these limits when the provider pushes back.
	Adaptive bool `json:"adaptive,omitempty"`
}

// Rate allows Count units in any window of length Per.
type Rate struct {
	Count int64         `json:"count"`
	Per   time.Duration `json:"per"`
}

// KeyLimits bound the jobs that share a key.
type KeyLimits struct {
	Concurrency int           `json:"concurrency,omitempty"`
	MinDelay    time.Duration `json:"min_delay,omitempty"`
}
