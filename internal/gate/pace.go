package gate

import (
	"fmt"
	"math"
	"time"
)

const (
	slowestPace = 1.0 / 60
	// A start that is late by up to two gaps, within these bounds, is still on pace.
	leastLateness, mostLateness = 5 * time.Millisecond, 50 * time.Millisecond
	// A later one is made up for too, as far as half the provider's burst allows.
	longestCatchUp = 100 * time.Millisecond

	// A cycle begins a few strides under the estimate. Its excess over that then
	// doubles a few times a cycle, but adds no more than steepest at each start.
	// Where the estimate is in doubt, spreadStrides of them cross its range.
	stridesUnder  = 4
	spreadStrides = 16
	doublings     = 4
	steepest      = 0.1
	// A pace that has grown this many times without a refusal is no longer needed.
	outgrown = 1000

	// A cycle is some times longer than the stretch that measured its estimate. It
	// may reach the longer of a number of calls and a time.
	shortestCycle                  = 8
	cycleGrowth, pausedCycleGrowth = 3, 8
	cycleCalls, cycleTime          = 100, 30 * time.Second
	// Where a refusal costs a pause, probing may spend one part in pauseWorth on it.
	pauseWorth   = 100
	longestCycle = 200 * time.Second

	longestStall = time.Minute
)

// pace spaces starts by what refusals have shown. Each signal from the provider
// gives a new estimate and begins a cycle, in which the pace runs just under the
// estimate and then probes above it, ever faster, until the next signal.
type pace struct {
	// Rate is the estimate in starts a second, or zero before the first signal.
	Rate float64 `json:"rate,omitempty"`
	// Cycle is in starts, and Progress is the share of it that has passed.
	Cycle    float64 `json:"cycle,omitempty"`
	Progress float64 `json:"progress,omitempty"`
	// Spread is how far the estimate is in doubt, as a share of it.
	Spread float64 `json:"spread,omitempty"`
	// Paced counts the starts of this cycle that the pace, and nothing else, held back.
	Paced int     `json:"paced,omitempty"`
	Next  instant `json:"next,omitempty"`
	// Stall is the wait between scouts while the provider refuses everything.
	Stall time.Duration `json:"stall,omitempty"`
	Scout bool          `json:"scout,omitempty"`

	Doubt  doubt  `json:"doubt,omitzero"`
	Survey survey `json:"survey,omitzero"`
}

// stride is the unit of probing, as a share of the estimate: one call a cycle,
// unless the estimate is less sure than that.
func (p *pace) stride() float64 { return max(1/p.Cycle, p.Spread/spreadStrides) }

// excess is how far probing has raised the pace, as a share of the estimate.
func (p *pace) excess() float64 { return p.stride() * math.Exp2(doublings*p.Progress) }

// current is the pace in starts a second.
func (p *pace) current() float64 { return p.Rate * max(1+p.excess()-stridesUnder*p.stride(), 0.9) }

func (p *pace) start(now instant) {
	testing := p.Doubt.start(now)
	if p.Rate == 0 {
		return
	}
	current := p.current()
	if current > outgrown*p.Rate {
		*p = pace{}
		return
	}
	gap := seconds(1 / current)
	if testing {
		gap = gap * 2 / 3
	}
	switch late := now.sub(p.Next); {
	case late <= min(max(2*gap, leastLateness), mostLateness):
		// Only a pace that is pressed against has been tried, and may grow.
		p.Paced++
		p.Progress += p.step(current)
	case late > min(seconds(p.Survey.burst(p.Rate)/2/p.Rate), longestCatchUp):
		p.Next = now
	}
	p.Next = p.Next.add(gap)
	if p.Scout {
		p.Next, p.Scout = max(p.Next, now.add(min(p.Stall, 2*p.Survey.Lag))), false
	}
}

// step is one start's progress. It is less where refusals take long to arrive.
func (p *pace) step(current float64) float64 {
	unanswered := 2*current*p.Survey.Lag.Seconds() + 1
	gentle := steepest * current / p.Rate / p.excess() / math.Ln2
	return min(1/p.Cycle, 1/unanswered/doublings, gentle/doublings)
}

// hurry cuts the cycle short, when the refusals turn out to have had another cause.
func (p *pace) hurry() {
	if p.Cycle > shortestCycle {
		p.Rate, p.Cycle, p.Progress, p.Spread = p.current(), shortestCycle, 0, 0
	}
}

func (p *pace) refused(served *ledger, started, now instant, wait time.Duration) {
	// Calls that were in flight together are one signal.
	together := started < p.Survey.Cut
	if believed := p.Doubt.refused(served, started, now, together || wait > 0); !believed {
		return
	}
	if together {
		p.Survey.amend(started)
	} else {
		p.signal(served, started, now)
	}
	p.Survey.Lag, p.Survey.Pause = now.sub(started), max(p.Survey.Pause, wait)

	rate, evidence, spread := p.Survey.estimate(served, wait)
	p.Rate, p.Spread, p.Progress = max(rate, slowestPace), spread, 0
	p.Cycle = p.cycle(evidence, wait)
	p.Next = max(p.Next, now.add(max(p.Stall, wait)), p.Survey.Wall.At.add(seconds(1/p.Rate)))
}

func (p *pace) signal(served *ledger, started, now instant) {
	if p.Rate == 0 {
		p.Survey.begin(served, now)
		return
	}
	if dry := served.upTo(started)-p.Survey.Wall.Count < 0.5; dry {
		p.Stall = min(max(2*p.Stall, seconds(1/p.Rate), now.sub(started)/2), longestStall)
	} else {
		p.Stall = 0
	}
	p.Survey.extend(served, now, p.Rate, p.current(), p.Paced)
	p.Scout, p.Paced = p.Stall > 0, 0
}

// cycle is the length of a cycle whose estimate rests on that many served calls.
func (p *pace) cycle(evidence float64, wait time.Duration) float64 {
	growth, span, least := float64(cycleGrowth), max(cycleTime, cycleGrowth*p.Survey.Window), 0.0
	if wait > 0 {
		growth, span = pausedCycleGrowth, max(span, min(pauseWorth*wait, longestCycle))
		least = min(p.Rate*wait.Seconds(), cycleCalls)
	}
	return max(min(growth*evidence, max(p.Rate*span.Seconds(), cycleCalls)), least, shortestCycle)
}

func (p *pace) describe() string {
	sentence := fmt.Sprintf("Refusals put the provider's pace at about %s", inWords(p.Rate))
	if current := p.current(); current > 1.05*p.Rate {
		return fmt.Sprintf("%s; trying %s, to see whether it has risen.", sentence, inWords(current))
	}
	return sentence + "."
}
