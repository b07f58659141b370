package retry

import (
	"math"
	"math/rand/v2"
	"time"
)

// Policy says how often and how soon to try again. Start from [Default].
type Policy struct {
	// Attempts is how many tries count before the work fails.
	Attempts int `json:"attempts"`
	// Retry n, from 0, waits Base × Multiplier^n, at most Max.
	Base       time.Duration `json:"base"`
	Multiplier float64       `json:"multiplier"`
	Max        time.Duration `json:"max"`
	// Jitter is the largest share, from 0 to 1, taken off a wait at random.
	Jitter float64 `json:"jitter"`
	// Patience is how long work may be throttled before refusals count as attempts.
	Patience time.Duration `json:"patience"`
}

// Default is three attempts, 1 s then 2 s apart, with ten minutes of patience.
func Default() Policy {
	return Policy{
		Attempts: 3, Base: time.Second, Multiplier: 2, Max: 10 * time.Second,
		Jitter: 0.2, Patience: 10 * time.Minute,
	}
}

// Backoff is the wait before retry n, counted from 0.
func (p Policy) Backoff(n int) time.Duration {
	if p.Base <= 0 {
		return 0
	}
	wait := min(float64(p.Base)*math.Pow(p.Multiplier, float64(n)), float64(p.Max))
	return time.Duration(wait * (1 - p.Jitter*rand.Float64()))
}
