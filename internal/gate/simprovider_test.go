package gate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

// The ways in which a simulated provider counts.
const (
	tokenBucket    = "token bucket"
	fixedWindow    = "fixed window"
	slidingWindow  = "sliding window"
	concurrencyCap = "concurrency cap"
	tokenBudget    = "token budget"
)

// What a simulated provider tells of its quota.
const (
	bare       = "bare 429"
	headers    = "headers"
	retryAfter = "Retry-After"
)

// What may disturb it.
const (
	steady  = "steady"
	halves  = "quota halves"
	doubles = "quota doubles"
	shared  = "another client"
	strays  = "stray 429s"
)

const (
	strayShare = 0.005
	meanTokens = 1000
)

// simProvider is a provider in simulated time, which is counted in seconds.
type simProvider struct {
	kind, tells, twist string
	// rate is in calls a second. size is the burst, the calls in a window, or the cap.
	rate, size float64
	latency    float64
	// spread varies each reply's time by up to that share. Refusals take lag.
	spread, lag float64
	// tail is the mean delay that one reply in twenty adds, as a multiple of latency.
	tail float64
	// wholeSeconds rounds the reset in its headers up.
	wholeSeconds bool
	// phase is how far into a fixed window the run begins.
	phase float64
	// change multiplies the quota midway, unless it is zero.
	change float64

	level, at, period float64
	// times holds when each counted call leaves the window, or ends.
	times []float64
	// served is the quota used, in calls of average cost and length.
	served float64
}

func (p *simProvider) String() string {
	return fmt.Sprintf("%s, %s, %s: %.3g/s, size %.0f, replies in %.3gs, refusals in %.3gs, whole seconds %v",
		p.kind, p.tells, p.twist, p.rate, p.size, p.latency, p.lag, p.wholeSeconds)
}

func (p *simProvider) window() float64 { return p.size / p.rate }

func (p *simProvider) scale(factor float64) {
	size := math.Ceil(p.size * factor)
	p.rate, p.size = p.rate*size/p.size, size
}

func (p *simProvider) replyTime(random *rand.Rand) float64 {
	takes := 1 + p.spread*(2*random.Float64()-1)
	if p.tail > 0 && random.IntN(20) == 0 {
		takes += p.tail * random.ExpFloat64()
	}
	return p.latency * takes
}

// admit counts one call if it fits. It returns what is left, the time until the
// reset that its headers would name, and the time until a refused call would fit.
func (p *simProvider) admit(now, cost, takes float64) (ok bool, left, reset, wait float64) {
	switch p.kind {
	case tokenBucket, tokenBudget:
		p.level, p.at = max(p.level-(now-p.at)*p.rate, 0), now
		if ok = p.level+cost <= p.size+1e-9; ok {
			p.level += cost
		}
		left, reset, wait = p.size-p.level, p.level/p.rate, (p.level+cost-p.size)/p.rate
	case fixedWindow:
		period := math.Floor(now/p.window() + p.phase)
		if period != p.period {
			p.period, p.level = period, 0
		}
		if ok = p.level < p.size; ok {
			p.level++
		}
		left, reset = p.size-p.level, (period+1-p.phase)*p.window()-now
		wait = reset
	case slidingWindow:
		for len(p.times) > 0 && p.times[0] <= now {
			p.times = p.times[1:]
		}
		if ok = float64(len(p.times)) < p.size; ok {
			p.times = append(p.times, now+p.window())
		}
		left, reset = p.size-float64(len(p.times)), p.times[0]-now
		wait = reset
	case concurrencyCap:
		flying := p.times[:0]
		for _, end := range p.times {
			if end > now+1e-8 {
				flying = append(flying, end)
			}
		}
		if ok = float64(len(flying)) < p.size; ok {
			flying = append(flying, now+takes)
		}
		p.times, cost = flying, takes/p.latency
	}
	if ok {
		p.served += cost
	}
	return ok, max(left, 0), reset, wait
}

// answer handles one call, and says how long its reply takes.
func (p *simProvider) answer(now float64, tokens int64, random *rand.Rand) (reply gate.Reply, takes float64) {
	unit, cost := 1.0, 1.0
	if p.kind == tokenBudget {
		unit, cost = meanTokens, float64(tokens)/meanTokens
	}
	if p.twist == strays && random.Float64() < strayShare {
		return gate.Reply{Answer: gate.Refused}, p.lag
	}
	takes = p.replyTime(random)
	ok, left, reset, wait := p.admit(now, cost, takes)
	reply.Answer = gate.Accepted
	if !ok {
		reply.Answer, takes = gate.Refused, p.lag
	}
	if p.wholeSeconds {
		reset = math.Ceil(reset)
	}
	switch {
	case p.tells == headers && p.kind != concurrencyCap:
		quota := gate.Quota{Cost: unit > 1, Limit: int64(p.size * unit), Remaining: int64(left*unit + 1e-6), Reset: duration(reset)}
		reply.Quotas = []gate.Quota{quota}
		if !ok && quota.Remaining == 0 {
			reply.Wait = quota.Reset // as retry.JudgeResponse reads it
		}
	case p.tells == retryAfter && !ok:
		reply.Wait = duration(max(math.Ceil(wait), 1))
	}
	return reply, takes
}

func duration(seconds float64) time.Duration { return time.Duration(math.Ceil(seconds * 1e9)) }

// between draws a figure so that each order of magnitude is as likely as the next.
func between(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

// randomScenario draws a provider, and a queue that could go well over its quota.
func randomScenario(seed uint64, tells string) scenario {
	random := rand.New(rand.NewPCG(seed, 1))
	p := &simProvider{
		kind:  []string{tokenBucket, fixedWindow, slidingWindow, concurrencyCap, tokenBudget}[seed%5],
		twist: []string{steady, halves, doubles, shared, strays}[seed/5%5],
		tells: tells, rate: between(random, 20.0/60, 2000),
		spread: 0.5, wholeSeconds: random.IntN(2) == 0, phase: random.Float64(),
	}
	p.change = map[string]float64{halves: 0.5, doubles: 2}[p.twist]
	p.latency = between(random, 0.005, min(20, 200/p.rate))
	switch p.kind {
	case tokenBucket, tokenBudget:
		p.size = math.Ceil(max(p.rate*between(random, 0.1, 60), 3))
	case fixedWindow, slidingWindow:
		window := []float64{1, 10, 60}[random.IntN(3)]
		if p.rate*window < 5 {
			window = 60
		}
		p.size = math.Round(p.rate * window)
		p.rate = p.size / window
	case concurrencyCap:
		p.size = math.Ceil(between(random, 2, 50))
		p.latency = min(max(p.size/p.rate, 0.005), 20)
		p.rate = p.size / p.latency
	}
	// Most providers refuse at the door. One in four takes as long as for a reply.
	if p.lag = min(p.latency/10, 0.05); random.IntN(4) == 0 && p.kind != concurrencyCap {
		p.lag = p.latency
	}
	limits := gate.Limits{Adaptive: true, Concurrency: 2 + int(p.rate*p.latency*between(random, 3, 10))}
	if random.IntN(3) == 0 {
		limits.Rates = []gate.Rate{{Count: int64(p.rate * 30), Per: 10 * time.Second}}
	}
	minutes := 2 * math.Ceil(max(3000/p.rate, 100*p.latency, 20*p.window(), 240)/120)
	return scenario{provider: p, limits: limits, seconds: 60 * minutes, seed: seed}
}

// jitteryScenario draws a token bucket with uneven replies, and 100 seconds of work
// for a queue on a busy machine that can go only somewhat over the quota.
func jitteryScenario(seed uint64, tells string) scenario {
	random := rand.New(rand.NewPCG(seed, 3))
	rate, latency := between(random, 10, 1000), between(random, 0.005, 0.5)
	r := reference{rate: rate, burst: max(rate*between(random, 0.05, 2), 2), latency: latency, jobs: int(100 * rate)}
	s := r.scenario(tells, seed)
	s.provider.spread, s.provider.tail, s.late = 0.8*random.Float64(), 3*random.Float64(), between(random, 0.05, 1)/rate
	s.limits.Concurrency = 1 + int(rate*latency*between(random, 1.25, 4))
	return s
}
