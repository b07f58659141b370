package gate

import (
	"fmt"
	"math"
	"time"
)

const (
	slowestPace = 1.0 / 60
	// A start that is late by up to two gaps, within these bounds, is made up for.
	leastLateness, mostLateness = 5 * time.Millisecond, 50 * time.Millisecond

	// A cycle begins a few calls under the estimate. Its excess over that then
	// doubles a few times a cycle, but adds no more than steepest at each start.
	callsUnder = 4
	doublings  = 4
	steepest   = 0.1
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
	// Paced counts the starts of this cycle that the pace, and nothing else, held back.
	Paced int     `json:"paced,omitempty"`
	Next  instant `json:"next,omitempty"`
	// Stall is the wait between scouts while the provider refuses everything.
	Stall time.Duration `json:"stall,omitempty"`
	Scout bool          `json:"scout,omitempty"`

	Doubt  doubt  `json:"doubt,omitzero"`
	Survey survey `json:"survey,omitzero"`
}

// lead is how many calls a cycle at the present pace would gain on the estimate.
func (p *pace) lead() float64 { return math.Exp2(doublings*p.Progress) - callsUnder }

// current is the pace in starts a second.
func (p *pace) current() float64 { return p.Rate * max(1+p.lead()/p.Cycle, 0.9) }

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
	if now <= p.Next.add(min(max(2*gap, leastLateness), mostLateness)) {
		p.Paced++
		p.Progress += p.step(current)
	} else {
		// A pace that nothing presses against has not been tried, and must not grow.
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
	gentle := steepest * current / p.Rate * p.Cycle / (p.lead() + callsUnder) / math.Ln2
	return min(1/p.Cycle, 1/unanswered/doublings, gentle/doublings)
}

// hurry cuts the cycle short, when the refusals turn out to have had another cause.
func (p *pace) hurry() {
	if p.Cycle > shortestCycle {
		p.Rate, p.Cycle, p.Progress = p.current(), shortestCycle, 0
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

	rate, evidence := p.Survey.estimate(served, wait)
	p.Rate, p.Progress = max(rate, slowestPace), 0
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
