package gate

import (
	"slices"
	"time"
)

// Status is what an operator is shown of a gate.
type Status struct {
	// Held is set while the queue only probes. Blocked tells an account at fault
	// from an outage.
	Held, Blocked bool
	// HoldReason ends with HoldDetail, which is the provider's own words.
	HoldReason, HoldDetail string
	NextProbe              time.Time
	// PausedUntil is zero unless a provider's pause is running.
	PausedUntil time.Time
	// Pace is the learned number of starts a second, or zero.
	Pace float64
	// Cap is the number of calls at a time that the provider is known to take, or zero.
	Cap int
	// Learned explains what was learned in a sentence, or is empty.
	Learned string
}

// Status describes the gate at a time.
func (s *State) Status(l Limits, now time.Time) Status {
	var status Status
	if s.Hold.active() {
		status = Status{
			Held: true, Blocked: s.Hold.Blocked,
			HoldReason: s.Hold.reason(), HoldDetail: s.Hold.Detail, NextProbe: s.Hold.NextProbe.near(now),
		}
	}
	if s.Pause.Until > instantOf(now) {
		status.PausedUntil = s.Pause.Until.near(now)
	}
	if l.Adaptive {
		status.Pace, status.Learned = s.Pilot.describe()
		if s.Pilot.Crowd.Confirmed {
			status.Cap = s.Pilot.Crowd.Cap
		}
		// An allowance for a day does not slow the starts of this minute.
		l.Rates = slices.DeleteFunc(slices.Clone(l.Rates), func(rate Rate) bool { return rate.Per > time.Minute })
		if written := l.PerSecond(); written > 0 {
			status.Pace = min(status.Pace, written)
		}
	}
	return status
}

// Held reports whether the next start is a probe. A job that has not failed yet
// makes the best one: it has attempts to spare, and is not itself under suspicion.
func (s *State) Held() bool { return s.Hold.active() }
