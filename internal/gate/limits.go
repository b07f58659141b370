// Package gate answers one question: may this start now? It is arithmetic
// alone. Every function takes the time as an argument, and a State can be
// stored, so the in-memory limiter, the durable queues and the gateway share it.
package gate

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units/span"
)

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

// LimitsOf copies the Limits of package limit, which has types of its own so that
// its reference shows their fields.
func LimitsOf[
	R ~struct {
		Count int64
		Per   time.Duration
	},
	K ~struct {
		Concurrency int
		MinDelay    time.Duration
	},
](public struct {
	Concurrency    int
	MinDelay       time.Duration
	Rates, Budgets []R
	PerKey         K
	Adaptive       bool
}) Limits {
	rates := func(public []R) (copied []Rate) {
		for _, rate := range public {
			copied = append(copied, Rate(rate))
		}
		return copied
	}
	return Limits{
		Concurrency: public.Concurrency, MinDelay: public.MinDelay, Rates: rates(public.Rates),
		Budgets: rates(public.Budgets), PerKey: KeyLimits(public.PerKey), Adaptive: public.Adaptive,
	}
}

// Fits returns an error when no budget window could ever hold the cost.
func (l Limits) Fits(cost int64) error {
	if cost < 0 {
		return problem.New(problem.Invalid, "a cost cannot be negative, and this one is %d", cost)
	}
	for _, budget := range l.Budgets {
		if cost > budget.Count {
			return problem.New(problem.Invalid,
				"a cost of %d can never fit the budget of %d per %s: split the work or raise the budget",
				cost, budget.Count, span.Format(budget.Per))
		}
	}
	return nil
}

// Opening is the earliest time for the next start of a key, which may be past or
// zero. free is false while the key's concurrency is used up.
func (k KeyLimits) Opening(running int, lastStart time.Time) (at time.Time, free bool) {
	if k.MinDelay > 0 && !lastStart.IsZero() {
		at = lastStart.Add(padded(k.MinDelay))
	}
	return at, k.Concurrency == 0 || running < k.Concurrency
}

// Check returns an error for limits that mean nothing.
func (l Limits) Check() error {
	if l.Concurrency < 0 || l.MinDelay < 0 || l.PerKey.Concurrency < 0 || l.PerKey.MinDelay < 0 {
		return problem.New(problem.Invalid, "a concurrency or a delay cannot be negative: use zero for no limit")
	}
	for _, rate := range slices.Concat(l.Rates, l.Budgets) {
		if rate.Count <= 0 || rate.Per <= 0 {
			return problem.New(problem.Invalid,
				"%d per %s allows nothing: give a rate or a budget a count and a period above zero", rate.Count, span.Format(rate.Per))
		}
	}
	return nil
}
