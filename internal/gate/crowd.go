package gate

import "time"

const (
	// trialRounds is how many times a trial's slots are filled before it has passed.
	trialRounds = 2
	// widestSpacing is the longest gap that a provider is expected to demand between calls.
	widestSpacing = 2 * time.Second
)

// capSign is what a refusal says of a cap on calls in flight.
type capSign uint8

const (
	noCap capSign = iota
	capSuspected
	capConfirmed
)

// crowd learns a cap on calls in flight. It suspects one when a call is promptly
// refused among as many others as have lately been served at once. It then tries
// one slot more from time to time, and a prompt refusal of that confirms the cap.
type crowd struct {
	Flying    int     `json:"flying,omitempty"`
	LastStart instant `json:"last_start,omitempty"`
	// Peak is the most in flight at an acceptance. It fades at each refusal.
	Peak    int           `json:"peak,omitempty"`
	Latency time.Duration `json:"latency,omitempty"`
	// Cap is what a refusal at Cut showed. Slots is in force, and exceeds it in a trial.
	Cap       int     `json:"cap,omitempty"`
	Cut       instant `json:"cut,omitempty"`
	Slots     int     `json:"slots,omitempty"`
	Confirmed bool    `json:"confirmed,omitempty"`
	// Slots grows when they have been filled Rounds times. Filled counts the calls.
	Rounds int `json:"rounds,omitempty"`
	Filled int `json:"filled,omitempty"`
}

// onTrial reports whether one slot more than the cap is being tried.
func (c *crowd) onTrial() bool { return c.Cap > 0 && c.Slots == c.Cap+1 }

// opening keeps a trial's extra call apart from the one before it. A provider that
// only forbids bursts would refuse the two together, and so pass for a cap.
func (c *crowd) opening() instant {
	if !c.onTrial() || c.Flying < c.Cap {
		return 0
	}
	usualGap := c.Latency / time.Duration(c.Cap)
	return c.LastStart.add(min(usualGap*3/4, widestSpacing))
}

func (c *crowd) start(now instant, concurrency int) {
	c.LastStart = now
	if c.Flying++; concurrency > 0 {
		// Starts that a crash left unsettled must not count for ever.
		c.Flying = min(c.Flying, concurrency)
	}
}

func (c *crowd) end() { c.Flying = max(c.Flying-1, 0) }

func (c *crowd) accepted(latency time.Duration) {
	if c.Latency == 0 {
		c.Latency = latency
	}
	c.Latency = max(c.Latency+(latency-c.Latency)/8, 1)
	c.Peak = max(c.Peak, c.Flying)
	if c.Slots == 0 || c.Flying < c.Slots {
		return
	}
	rounds := c.Rounds
	if c.Slots > c.Cap {
		rounds = trialRounds
	}
	if c.Filled++; c.Filled >= rounds*c.Slots {
		c.Confirmed = c.Confirmed && c.Slots == c.Cap
		c.Slots, c.Filled = c.Slots+max(c.Slots-c.Cap, 1), 0
	}
}

func (c *crowd) refused(started, now instant, wait time.Duration) capSign {
	others, peak := c.Flying-1, c.Peak
	prompt := c.Latency == 0 || now.sub(started) < c.Latency/3
	together := c.Slots > 0 && started < c.Cut
	if !together {
		c.Peak -= c.Peak / 4
	}
	switch {
	case !prompt || others < max(peak/2, 1):
	case together && c.Confirmed:
		return capConfirmed
	case together:
		return c.suspect(min(c.Slots, others), now)
	case c.onTrial():
		return c.confirm(now, wait)
	case c.Confirmed && wait == 0 && c.Filled > 2*trialRounds*c.Slots:
		// A lone refusal under a known cap may be a stray one.
		c.Filled = 0
		return noCap
	case others >= peak && (c.Slots == 0 || c.Confirmed || c.Filled >= c.Slots):
		return c.suspect(others, now)
	}
	c.Slots, c.Cap, c.Confirmed = 0, 0, false
	return noCap
}

func (c *crowd) suspect(slots int, now instant) capSign {
	c.Slots, c.Cap, c.Cut, c.Confirmed = slots, slots, now, false
	c.Rounds, c.Filled = trialRounds, 0
	return capSuspected
}

// confirm makes the next trial rarer, and more so when a refusal costs a pause.
func (c *crowd) confirm(now instant, wait time.Duration) capSign {
	latency := max(c.Latency, time.Millisecond)
	rarest := max(int(max(cycleTime, min(pauseWorth*wait, longestCycle))/latency), cycleCalls/c.Cap, 4*trialRounds)
	c.Rounds = min(max(4*c.Rounds, int(pauseWorth/10*wait/latency)), rarest)
	c.Slots, c.Cut, c.Filled, c.Confirmed = c.Cap, now, 0, true
	return capConfirmed
}
