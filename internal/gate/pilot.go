package gate

import (
	"fmt"
	"strings"
	"time"
)

// mostGauges is how many of a reply's quotas are followed.
const mostGauges = 4

// pilot learns what a provider allows. Each refusal is put down to one cause: a
// quota that the headers show, too many calls at once, or else the pace.
type pilot struct {
	// Served holds every start but those known to have been refused.
	Served ledger            `json:"served,omitzero"`
	Gauges [mostGauges]gauge `json:"gauges,omitzero"`
	Crowd  crowd             `json:"crowd,omitzero"`
	Pace   pace              `json:"pace,omitzero"`
}

func (p *pilot) opening(cost int64) (instant, Reason) {
	at, why := max(p.Pace.Next, p.Crowd.opening()), LearnedPace
	for i := range p.Gauges {
		if free := p.Gauges[i].opening(cost); free > at {
			at, why = free, QuotaSpent
		}
	}
	return at, why
}

func (p *pilot) paced() bool { return p.Pace.Rate > 0 || p.Gauges[0].Read != 0 || p.Crowd.onTrial() }

// resume keeps what was measured, but none of the waiting that came of it.
func (p *pilot) resume() {
	p.Pace.Next, p.Pace.Stall = 0, 0
	p.Gauges = [mostGauges]gauge{}
}

func (p *pilot) start(l Limits, now instant, cost int64) {
	p.Served.spendInHistory(now, 1)
	p.Crowd.start(now, l.Concurrency)
	p.Pace.start(now)
	for i := range p.Gauges {
		p.Gauges[i].start(now, cost)
	}
}

func (p *pilot) settle(now instant, r Reply, costs *ledger) {
	started := instantOf(r.Started)
	if started == 0 {
		started = now
	}
	if r.Answer == Refused {
		p.Served.refund(started, 1)
	}
	announced := p.read(now, started, r, costs)
	switch {
	case r.Answer == Accepted:
		p.Crowd.accepted(now.sub(started))
	case r.Answer == Refused && !announced:
		p.refused(now, started, min(r.Wait, LongestPause))
	case r.Answer == Refused && started > p.Gauges[0].Since:
		// The gauges let this call go, so they are not enough by themselves.
		p.Pace.refused(&p.Served, started, now, 0)
	}
	p.Crowd.end()
}

// read passes a reply's quotas to the gauges, and reports whether one was used up.
func (p *pilot) read(now, started instant, r Reply, costs *ledger) (usedUp bool) {
	quotas := r.Quotas[:min(len(r.Quotas), mostGauges)]
	for i, quota := range quotas {
		spent, need := &p.Served, int64(1)
		if quota.Cost {
			spent, need = costs, max(r.Reserved, 1)
		}
		if p.Gauges[i].raisedBy(quota, started) {
			p.Pace = pace{}
		}
		p.Gauges[i].read(quota, spent, started, now, r.Answer == Refused && quota.Remaining < need)
		usedUp = usedUp || quota.Remaining < need
	}
	if len(quotas) > 0 {
		clear(p.Gauges[len(quotas):])
	} else if r.Answer == Accepted && started > p.Gauges[0].Read.add(p.Gauges[0].Period) {
		// The provider has stopped sending them.
		clear(p.Gauges[:])
	}
	return usedUp
}

func (p *pilot) refused(now, started instant, wait time.Duration) {
	switch sign := p.Crowd.refused(started, now, wait); {
	case sign == capConfirmed:
		p.Pace.hurry()
	case sign == capSuspected && p.Crowd.Latency == 0:
		// Nothing has been served yet, so there is no pace to measure.
		p.Pace.Doubt.Last = started
	default:
		p.Pace.refused(&p.Served, started, now, wait)
	}
}

// describe gives the slowest of the learned paces, and a sentence on each lesson.
func (p *pilot) describe() (perSecond float64, learned string) {
	var lessons []string
	if p.Pace.Rate > 0 {
		perSecond = p.Pace.current()
		lessons = append(lessons, p.Pace.describe())
	}
	if p.Crowd.Confirmed {
		lessons = append(lessons, fmt.Sprintf("The provider refuses more than %d at a time.", p.Crowd.Cap))
	} else if p.Crowd.Slots > 0 && p.Crowd.Flying >= p.Crowd.Slots {
		lessons = append(lessons, fmt.Sprintf("Trying %d at a time, after refusals of more.", p.Crowd.Slots))
	}
	for _, g := range p.Gauges {
		if g.Read == 0 {
			continue
		}
		lessons = append(lessons, g.describe())
		if g.binding() && (perSecond == 0 || g.Refill < perSecond) {
			perSecond = g.Refill
		}
	}
	return perSecond, strings.Join(lessons, " ")
}

// inWords gives a rate a second in the unit that reads best.
func inWords(perSecond float64) string {
	switch {
	case perSecond >= 100:
		return fmt.Sprintf("%.0f a second", perSecond)
	case perSecond >= 1:
		return fmt.Sprintf("%.3g a second", perSecond)
	default:
		return fmt.Sprintf("%.3g a minute", perSecond*time.Minute.Seconds())
	}
}
