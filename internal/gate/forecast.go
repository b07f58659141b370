package gate

import (
	"slices"
	"time"
)

// PerSecond is the steady number of starts a second that l allows, or zero for any.
func (l Limits) PerSecond() float64 {
	gap := l.MinDelay.Seconds()
	for _, rate := range l.Rates {
		gap = max(gap, rate.Per.Seconds()/float64(rate.Count))
	}
	if gap <= 0 {
		return 0
	}
	return 1 / gap
}

// LeastTime is how long from now the last of that many starts must wait, at the
// least. It leaves out what cannot be foreseen: run times, costs and the learned pace.
func (s *State) LeastTime(l Limits, now time.Time, starts int64) time.Duration {
	if starts <= 0 {
		return 0
	}
	l.Adaptive = false
	least := s.Opening(l, now, 0).At.Sub(now).Seconds() + leastSpan(l.MinDelay, l.Rates, starts-1)
	for _, rate := range l.Rates {
		windows, rest := (starts-1)/rate.Count, (starts-1)%rate.Count
		free := max(s.Starts.opening([]Rate{rate}, rest+1).sub(instantOf(now)), 0)
		least = max(least, free.Seconds()+float64(windows)*rate.Per.Seconds())
	}
	return seconds(least)
}

// leastSpan is the seconds from one start to the nth after it: whole windows of
// one rate, then whatever the other limits ask of the starts left over.
func leastSpan(minDelay time.Duration, rates []Rate, n int64) float64 {
	span := float64(n) * minDelay.Seconds()
	for i, rate := range rates {
		if n >= rate.Count {
			rest := leastSpan(minDelay, slices.Concat(rates[:i], rates[i+1:]), n%rate.Count)
			span = max(span, float64(n/rate.Count)*rate.Per.Seconds()+rest)
		}
	}
	return span
}
