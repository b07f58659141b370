// Package backoff applies a retry policy to the failures of one piece of work.
package backoff

import (
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/retry"
)

// Check refuses a policy that was not filled in, and would retry without a pause.
func Check(p retry.Policy) error {
	if p.Attempts < 1 || p.Multiplier < 1 || p.Max < p.Base || p.Jitter < 0 || p.Jitter > 1 {
		return problem.New(problem.Invalid, "a retry policy needs Attempts and Multiplier of at least 1, "+
			"Max of at least Base, and Jitter from 0 to 1: start from retry.Default()")
	}
	return nil
}

// History is what a policy remembers of one piece of work between attempts.
// The zero value is work that has not failed yet.
type History struct {
	// Failures counts every failed attempt, and Counted those that used one up.
	Failures int `json:"failures,omitempty"`
	Counted  int `json:"counted,omitempty"`
	// ThrottledSince is when the present run of refusals began.
	ThrottledSince time.Time `json:"throttled_since,omitzero"`
}

// Next adds a failure to the history, and says whether to try again and after how long.
func (h *History) Next(policy retry.Policy, failure *retry.Error, now time.Time) (wait time.Duration, again bool) {
	wait = max(policy.Backoff(h.Failures), failure.After)
	h.Failures++
	if failure.Verdict != retry.VerdictThrottled {
		h.ThrottledSince = time.Time{}
	} else if h.ThrottledSince.IsZero() {
		h.ThrottledSince = now
	}
	if !h.counts(policy, failure, now) {
		return wait, true
	}
	h.Counted++
	return wait, failure.Verdict != retry.VerdictPermanent && h.Counted < policy.Attempts
}

func (h *History) counts(policy retry.Policy, failure *retry.Error, now time.Time) bool {
	switch {
	case failure.Guessed:
		return true
	case failure.Verdict == retry.VerdictThrottled:
		return policy.Patience == 0 || now.Sub(h.ThrottledSince) > policy.Patience
	default:
		return failure.Verdict != retry.VerdictBlocked
	}
}
