package gate

import "time"

// State is all that a gate remembers. Its zero value is a gate that nothing has
// passed. Ask [State.Opening] and [State.Slots] whether work may start, then
// report it with [State.Start] and its end with [State.Settle].
//
// The same calls always give the same state. Times may arrive a little out of
// order. The fields are exported for encoding/json alone, and a State is not
// safe for concurrent use.
type State struct {
	LastStart instant `json:"last_start,omitempty"`
	Starts    meter   `json:"starts,omitzero"`
	Costs     meter   `json:"costs,omitzero"`
	Pause     pause   `json:"pause,omitzero"`
	Hold      hold    `json:"hold,omitzero"`
	Pilot     pilot   `json:"pilot,omitzero"`
}

// Opening is the earliest time for a start, and what delays it until then.
type Opening struct {
	At  time.Time
	Why Reason
}

// Clone returns a copy that shares nothing with s.
func (s *State) Clone() *State {
	clone := *s
	clone.Starts, clone.Costs = s.Starts.clone(), s.Costs.clone()
	clone.Pilot.Served = s.Pilot.Served.clone()
	return &clone
}

// Opening is the earliest time, from now on, at which one start of that cost is
// allowed, concurrency aside. Check the cost with [Limits.Fits] first.
func (s *State) Opening(l Limits, now time.Time, cost int64) Opening {
	at, why := instantOf(now), Open
	wait := func(until instant, reason Reason) {
		if until > at {
			at, why = until, reason
		}
	}
	wait(s.Hold.NextProbe, Held)
	wait(s.Pause.Until, Paused)
	if l.MinDelay > 0 && s.LastStart != 0 {
		wait(s.LastStart.add(padded(l.MinDelay)), MinDelay)
	}
	// A window has dropped what was too old for the last start, so it cannot
	// vouch for an earlier time.
	if len(l.Rates) > 0 {
		wait(max(s.LastStart, s.Starts.opening(l.Rates, 1)), RateSpent)
	}
	if len(l.Budgets) > 0 {
		wait(max(s.LastStart, s.Costs.opening(l.Budgets, max(cost, 0))), BudgetSpent)
	}
	wait(s.Pause.NextStart, Resuming)
	if l.Adaptive {
		wait(s.Pilot.opening(cost))
	}
	return Opening{At: at.near(now), Why: why}
}

// Slots is the concurrency in force, or zero for no limit.
func (s *State) Slots(l Limits) int {
	switch learned := s.Pilot.Crowd.Slots; {
	case s.Hold.active():
		return 1
	case l.Adaptive && learned > 0 && (l.Concurrency == 0 || learned < l.Concurrency):
		return learned
	default:
		return l.Concurrency
	}
}

// Paced reports whether one start can delay the next.
func (s *State) Paced(l Limits) bool {
	return l.MinDelay > 0 || len(l.Rates) > 0 || len(l.Budgets) > 0 ||
		s.Hold.active() || s.Pause.Gap > 0 || l.Adaptive && s.Pilot.paced()
}

// Start records a start, and reserves its cost.
func (s *State) Start(l Limits, now time.Time, cost int64) {
	s.LastStart = max(s.LastStart, instantOf(now))
	s.Starts.spend(l.Rates, s.LastStart, 1)
	s.Costs.spend(l.Budgets, s.LastStart, cost)
	s.Pause.start(s.LastStart)
	s.Hold.start(s.LastStart)
	if l.Adaptive {
		s.Pilot.start(l, s.LastStart, cost)
	}
}

// Launched says that the last start's work truly began at t, a moment after Start
// was told of it. The least delay then counts from there.
func (s *State) Launched(t time.Time) { s.LastStart = max(s.LastStart, instantOf(t)) }

// Settle records how a start ended. Call it once for every start, with the time
// that Start was given as r.Started.
func (s *State) Settle(l Limits, now time.Time, r Reply) {
	at := max(instantOf(now), instantOf(r.Started))
	if overrun := max(r.Spent, 0) - max(r.Reserved, 0); overrun > 0 {
		s.Costs.spend(l.Budgets, at, overrun)
	} else if overrun < 0 {
		s.Costs.refund(instantOf(r.Started), at, -overrun)
	}
	s.Hold.settle(at, r, l.Adaptive)
	switch {
	case r.Wait > 0:
		s.Pause.extend(at, r.Wait)
	case r.Answer == Refused && !l.Adaptive:
		s.Pause.extend(at, r.Backoff)
	}
	if l.Adaptive {
		s.Pilot.settle(at, r, &s.Costs.History)
		if s.Pilot.Pace.Rate > 0 {
			s.Pause.skipRamp()
		}
	}
}

// Retune carries the state over a change of settings. A new rate or budget
// counts what was spent before it, erring on the side of too much.
func (s *State) Retune(before, after Limits) {
	s.Starts.follow(after.Rates)
	s.Costs.follow(after.Budgets)
	if before.Adaptive && !after.Adaptive {
		s.Forget()
		if !s.Hold.Blocked {
			s.Hold = hold{}
		}
	}
}

// Resume lifts a pause and a hold.
func (s *State) Resume() {
	s.Pause, s.Hold = pause{}, hold{}
	s.Pilot.resume()
}

// Forget drops what was learned of the provider.
func (s *State) Forget() { s.Pilot = pilot{Crowd: crowd{Flying: s.Pilot.Crowd.Flying}} }
