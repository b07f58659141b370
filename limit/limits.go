// Package limit keeps a program's calls within a provider's quota, in memory and
// on the standard library alone.
//
// Make one [Queue] for each provider. Then either hand functions to [Do], or give
// an http.Client the queue's [Queue.Transport]. Every attempt, retries included,
// waits for the queue's limits; failures get their verdict from package retry.
package limit

import "time"

// Limits are what a queue may never exceed. The zero value limits nothing.
type Limits struct {
	// Concurrency caps the calls that are in flight at once.
	Concurrency int
	// MinDelay is the least time between two starts.
	MinDelay time.Duration
	// Rates cap the starts in any window of their length.
	Rates []Rate
	// Budgets cap the [Cost] spent in any window of their length.
	Budgets []Rate
	// PerKey applies to each [Key] by itself.
	PerKey KeyLimits
	// Adaptive learns the provider's own pace, below these limits, from its
	// refusals and rate-limit headers. It also holds the queue during an outage.
	Adaptive bool
}

// Rate allows Count units in any window of length Per.
type Rate struct {
	Count int64
	Per   time.Duration
}

// KeyLimits bound the calls that share a key. Zero is no limit.
type KeyLimits struct {
	Concurrency int
	MinDelay    time.Duration
}

// Status is a queue at one moment.
type Status struct {
	// Running calls hold a slot. Waiting ones are in line; a call in backoff is neither.
	Running, Waiting int
	// Why says in plain words what the next call waits for, or is empty.
	Why string
	// Held is set during an outage, or while the account is blocked.
	Held bool
	// PausedUntil is zero unless the provider has asked for a pause.
	PausedUntil time.Time
	// Pace is the learned number of starts a second, or zero. Learned explains it.
	Pace    float64
	Learned string
}
