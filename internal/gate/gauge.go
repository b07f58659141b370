package gate

import (
	"fmt"
	"math"
	"time"
)

const (
	// Starts this close together may reach the provider in either order.
	shuffle = 2 * time.Millisecond
	// A refill is measured afresh after this many readings.
	refillReadings = 32
	// untoldReset stands in for a reset that the headers leave out.
	untoldReset = time.Second
)

// gauge mirrors one quota of the provider's rate-limit headers. Starts draw it
// down at once, replies correct it, and starts wait while it is low.
type gauge struct {
	Cost  bool  `json:"cost,omitempty"`
	Limit int64 `json:"limit,omitempty"`
	// Since is when the first reading came.
	Since instant `json:"since,omitempty"`
	// Level is what is left at At, counting the calls in flight. Top is the most seen.
	Level float64 `json:"level,omitempty"`
	At    instant `json:"at,omitempty"`
	Top   float64 `json:"top,omitempty"`
	// Refill is what comes back each second, or zero if all comes back at a reset.
	// Reserve is left unspent, against an error in it.
	Refill  float64 `json:"refill,omitempty"`
	Reserve float64 `json:"reserve,omitempty"`
	// From Reset on, calls go whatever the level, spaced so that the whole quota
	// would take Period. That is its window, or the longest recent reset.
	Reset  instant       `json:"reset,omitempty"`
	Period time.Duration `json:"period,omitempty"`
	// Read is the start of the newest call that brought a reading. Supply is what
	// was left then plus all that had been spent, so it grows by what is refilled.
	Read   instant `json:"read,omitempty"`
	Supply float64 `json:"supply,omitempty"`
	// From is the supply Readings ago.
	From     mark `json:"from,omitzero"`
	Readings int  `json:"readings,omitempty"`
}

func (g *gauge) need(cost int64) float64 {
	if !g.Cost {
		return 1
	}
	return min(float64(max(cost, 1)), g.Top)
}

func (g *gauge) opening(cost int64) instant {
	if g.Read == 0 {
		return 0
	}
	switch short := min(g.need(cost)+g.Reserve, g.Top) - g.Level; {
	case short > 0 && g.Refill > 0:
		return min(g.At.add(seconds(short/g.Refill)), g.Reset)
	case short > 0:
		return g.Reset
	case g.Refill == 0 && g.Level < 3*g.need(cost):
		// The last calls wait a moment, so that their replies can show a refill.
		// In a small quota, one call's worth takes longer to come back.
		moment := seconds(g.Period.Seconds() / min(g.Top, 20))
		return min(g.Read.add(min(moment, time.Second/2)), g.Reset)
	default:
		return 0
	}
}

func (g *gauge) advance(now instant) {
	if now > g.At {
		g.Level, g.At = min(g.Level+g.Refill*now.sub(g.At).Seconds(), g.Top), now
	}
}

func (g *gauge) start(now instant, cost int64) {
	if g.Read == 0 {
		return
	}
	g.advance(now)
	if g.Level -= g.need(cost); now >= g.Reset {
		g.Reset = now.add(seconds(g.Period.Seconds() * g.need(cost) / g.Top))
	}
}

// raisedBy reports whether a reading tells of a larger quota than the last did.
func (g *gauge) raisedBy(q Quota, started instant) bool {
	return g.Read != 0 && started > g.Read && q.Cost == g.Cost && q.Limit > g.Limit
}

// read takes in a quota as the provider saw it when the call arrived.
func (g *gauge) read(q Quota, spent *ledger, started, now instant, refused bool) {
	if g.Read == 0 || g.Cost != q.Cost || g.Limit != q.Limit {
		if started < g.Read {
			return
		}
		*g = gauge{Cost: q.Cost, Limit: q.Limit, Since: now}
	}
	remaining, latency, reset := float64(max(q.Remaining, 0)), now.sub(started), min(q.Reset, LongestPause)
	if reset <= 0 {
		reset = untoldReset
	}
	g.Top, g.Period = max(g.Top, remaining+1), max(g.Period, reset, min(q.Window, LongestPause))
	if started.add(shuffle) < g.Read {
		return
	}
	earlier, likely := spent.split(started.add(-shuffle))
	if !refused && !g.Cost {
		likely = max(likely, 1) // the call itself
	}
	least := remaining + earlier + math.Round(likely)
	most := remaining + math.Round(spent.upTo(started.add(shuffle)))
	g.advance(now)
	g.measure(started, latency, remaining, least, most)
	if refused {
		g.Refill /= 2
	} else {
		g.Period = max(g.Period-g.Period/100, reset)
	}

	refilled := g.Refill * latency.Seconds()
	if g.Reserve = 0; g.Refill > 0 {
		most++ // for the fraction that the header drops
		g.Reserve = min((g.Top-1)/2, 2+g.Top/20+refilled/4)
	}
	change := refilled - float64(spent.total)
	g.Level = min(max(g.Level, least+change), most+change, g.Top)
	// A reset may count from the call's arrival or from its reply. The later is
	// taken, as far as that wastes little.
	if at := started.add(padded(reset) + min(latency, g.Period/20)); at > now || g.Reset == 0 {
		g.Reset = at
	}
}

// measure finds the least refill that explains a supply between least and most.
func (g *gauge) measure(started instant, latency time.Duration, remaining, least, most float64) {
	here := mark{started, most}
	if remaining+1 < g.Top {
		here.Count++ // only a full quota hides no fraction
	}
	span := started.sub(g.From.At)
	refill := max(least-g.From.Count, 0) / max(span, shuffle).Seconds()
	unexplained := least - g.Supply - g.Refill*started.sub(g.Read).Seconds()
	switch wasReset := unexplained > max(g.Top/2, 1.5); {
	case g.Read == 0 || wasReset:
		g.From, g.Readings = here, 0
	case span <= shuffle:
	case g.Readings < refillReadings || span <= 4*latency:
		g.Refill = max(g.Refill, refill)
		g.Readings++
	case remaining+1 > 0.9*g.Top:
		// A full quota takes no refill, so this shows only a part of it.
		g.Refill, g.From, g.Readings = max(g.Refill, refill), here, 0
	default:
		g.Refill, g.From, g.Readings = refill, here, 0
	}
	g.Read, g.Supply = max(g.Read, started), most
}

// binding reports whether the refill is what sets the pace of calls.
func (g *gauge) binding() bool { return !g.Cost && g.Refill > 0 && g.Level < g.Top/2 }

func (g *gauge) describe() string {
	unit := "calls"
	if g.Cost {
		unit = "cost units"
	}
	sentence := fmt.Sprintf("The provider's headers last left room for %.0f %s", max(g.Level, 0), unit)
	if g.Refill > 0 && g.Level < g.Top/2 {
		sentence += ", and show about " + inWords(g.Refill) + " coming back"
	}
	return sentence + "."
}
