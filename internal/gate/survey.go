package gate

import (
	"math"
	"slices"
	"time"
)

const (
	// fewestCalls must be served in a stretch before it is taken for a measure.
	fewestCalls = 8
	// assumedBurst is low on purpose. It leads to an estimate on the high side,
	// which the next refusal corrects; nothing would correct one on the low side.
	assumedBurst = 4
	// blindGuess is the pace, a second, when nothing at all is known.
	blindGuess = 1
	// quickestReply bounds the pace read into calls that started all at once.
	quickestReply = 20 * time.Millisecond
	// longestWindow is the longest quota window that is looked for.
	longestWindow = time.Minute
)

// mark is a running count at a time.
type mark struct {
	At    instant `json:"at"`
	Count float64 `json:"count"`
}

// survey measures a provider's rate. Its quota was empty at each of two signals,
// so what it served between them, over the time between them, is that rate.
type survey struct {
	// From and Wall count the served calls at those signals. Wall was marked at Cut.
	From mark    `json:"from,omitzero"`
	Wall mark    `json:"wall,omitzero"`
	Cut  instant `json:"cut,omitempty"`
	// The estimate stays between these. Ceiling is the pace that was refused, and
	// is zero while that was no pace of ours.
	Floor   float64 `json:"floor,omitempty"`
	Ceiling float64 `json:"ceiling,omitempty"`
	// The first run of calls, up to the first signal, shows the provider's burst.
	FirstCalls float64       `json:"first_calls,omitempty"`
	FirstSpan  time.Duration `json:"first_span,omitempty"`
	// Lag is how long a refusal takes. Window is the period of a quota that runs dry
	// and comes back, and Pause the longest recent one. A measure spans all three.
	Lag    time.Duration `json:"lag,omitempty"`
	Window time.Duration `json:"window,omitempty"`
	Pause  time.Duration `json:"pause,omitempty"`
}

func (s *survey) begin(served *ledger, now instant) {
	wall := mark{served.newest(), float64(served.total)}
	*s = survey{From: wall, Wall: wall, Cut: now}
}

// extend marks a further signal, given the cycle that it ends.
func (s *survey) extend(served *ledger, now instant, rate, reached float64, paced int) {
	calls := float64(served.total) - s.Wall.Count
	if calls > 1 {
		s.Ceiling = max(reached, rate)
	}
	// A queue that was mostly idle has measured its own traffic, not the quota.
	if s.Floor = 0; float64(paced+testCalls) < calls/2 {
		s.Floor = rate / 2
	}
	if s.Wall.Count-s.From.Count >= fewestCalls {
		s.From, s.Window = s.Wall, s.Window*9/10
	}
	s.Wall, s.Cut, s.Pause = mark{served.newest(), float64(served.total)}, now, s.Pause*9/10
}

// amend takes a call that the marks counted as served back out of them.
func (s *survey) amend(started instant) {
	s.Wall.Count--
	if started <= s.From.At {
		s.From.Count--
	}
}

// estimate gives the rate, the number of served calls that it rests on, and the
// width of the range that it may lie in, as a share of it.
func (s *survey) estimate(served *ledger, wait time.Duration) (rate, evidence, spread float64) {
	var low, high float64
	if s.Wall.Count-s.From.Count < fewestCalls {
		low, evidence = s.guess(served, wait)
		high = low
	} else {
		low, high, evidence = s.measure(served, wait)
	}
	if s.Ceiling > 0 {
		low, high = min(low, s.Ceiling), min(high, s.Ceiling)
	}
	if rate = (low + high) / 2; rate <= s.Floor {
		return s.Floor, 0, 0
	}
	return rate, evidence, max(high-low, 0) / rate
}

// measure gives the least and the most that the rate is likely to be.
func (s *survey) measure(served *ledger, wait time.Duration) (low, high, evidence float64) {
	from, settled := s.From, max(s.Window, 2*s.Lag)
	if earliest := s.Wall.At.add(-max(settled, 3*s.Pause)); earliest < from.At {
		from = mark{earliest, served.upTo(earliest)}
	}
	evidence = s.Wall.Count - from.Count
	average := evidence / max(s.Wall.At.sub(from.At), time.Microsecond).Seconds()

	// The average is too low if the quota overflowed unused on the way. Any later
	// stretch, less one burst, is a rate that the provider has shown too.
	shown := func(burst float64) float64 {
		rate := average
		for _, e := range served.entries {
			if e.at > from.At && e.at < s.Wall.At.add(-settled) {
				rate = max(rate, (s.Wall.Count-served.upTo(e.at)-burst)/s.Wall.At.sub(e.at).Seconds())
			}
		}
		return rate
	}
	if wait == 0 {
		rate := shown(min(s.burst(average)+1, assumedBurst))
		return rate, rate, evidence
	}
	// The burst and the rate each depend on the other, so a rate that is too low
	// leads to one bound, and a rate that is too high to the other.
	return shown(s.burst(average)), shown(s.burst(shown(0))), evidence
}

// burst is how many calls the provider takes ahead of that rate. The first run
// shows it, less the one call's worth that a refusal may leave.
func (s *survey) burst(rate float64) float64 {
	return max(s.FirstCalls-rate*s.FirstSpan.Seconds()-1, 0)
}

// guess serves at the first signal, and while the provider serves next to nothing.
// It takes the best average of any stretch that ends now. When a window's quota
// went in a rush and none has come since, that tends to the quota over the window.
func (s *survey) guess(served *ledger, wait time.Duration) (rate, evidence float64) {
	var calls float64
	var span time.Duration
	since := s.Wall.Count - float64(served.total)
	for _, e := range slices.Backward(served.entries) {
		if e.at < s.From.At.add(-2*longestWindow) {
			break
		}
		since += float64(e.amount)
		average := since / (s.Wall.At.sub(e.at) + max(wait, s.Lag, quickestReply)).Seconds()
		if e.at <= s.From.At && average > rate {
			rate, calls, span = average, since, s.Wall.At.sub(e.at)
		}
	}
	if dry := s.Wall.At.sub(s.From.At); dry.Seconds()*rate >= fewestCalls/2 {
		s.Window = max(s.Window, min(span, 16*dry, longestWindow))
		evidence = rate * s.Window.Seconds()
	}
	if s.Ceiling == 0 {
		s.FirstCalls, s.FirstSpan = calls, span
		if wait > 0 {
			// The truth lies between the averages with and without the pause.
			rate = math.Sqrt(rate * calls / max(span, s.Lag, quickestReply).Seconds())
		}
	}
	if calls < 1 || s.From == s.Wall {
		rate = max(rate, blindGuess)
	}
	return rate, evidence
}
