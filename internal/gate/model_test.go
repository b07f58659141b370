package gate_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

// model is the plainest gate there is: it remembers every start.
type model []spending

type spending struct {
	at   time.Duration
	cost int64
}

// opening is the earliest start from now on, with every window stretched by a factor.
func (m model) opening(l gate.Limits, now time.Duration, cost int64, stretch float64) time.Duration {
	if len(m) > 0 {
		now = max(now, m[len(m)-1].at+l.MinDelay)
	}
	for i, rate := range slices.Concat(l.Rates, l.Budgets) {
		weigh := func(s spending) int64 {
			if i < len(l.Rates) {
				return 1
			}
			return s.cost
		}
		total := weigh(spending{cost: cost})
		for _, s := range slices.Backward(m) {
			if total += weigh(s); total > rate.Count {
				now = max(now, s.at+time.Duration(float64(rate.Per)*stretch))
				break
			}
		}
	}
	return now
}

func randomLimits(random *rand.Rand) (l gate.Limits) {
	if random.IntN(2) == 0 {
		l.MinDelay = duration(between(random, 0.001, 1))
	}
	for range random.IntN(3) {
		l.Rates = append(l.Rates, per(int64(between(random, 1, 400)), duration(between(random, 0.1, 1000)))...)
	}
	for range random.IntN(3) {
		l.Budgets = append(l.Budgets, per(int64(between(random, 100, 20_000)), duration(between(random, 0.1, 1000)))...)
	}
	return l
}

func TestAgainstANaiveModel(t *testing.T) {
	const margin = 52 * time.Microsecond
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		l, retunes := newTimeline(t, randomLimits(random)), seed%3 == 0
		var m model
		for range 600 {
			if random.IntN(3) == 0 {
				l.now += duration(between(random, 1e-6, 10))
			}
			switch random.IntN(100) {
			case 0:
				l.state = restarted(l.state)
			case 1:
				// Whatever is done to the original must leave its clone alone.
				original := l.state
				l.state = original.Clone()
				original.Start(l.limits, epoch.Add(l.now+day), 100)
			case 2:
				if retunes {
					l.retune(randomLimits(random))
				}
			}
			cost := random.Int64N(101)
			got := l.opening(cost).At.Sub(epoch)
			if earliest := m.opening(l.limits, l.now, cost, 1); got < earliest {
				t.Fatalf("seed %d, %+v: opens at %s, which exceeds a limit until %s", seed, l.limits, got, earliest)
			}
			stretch := 1.008
			if len(m) <= 32 {
				stretch = 1
			}
			if latest := m.opening(l.limits, l.now, cost, stretch) + margin; got > latest && !retunes {
				t.Fatalf("seed %d, %+v: waits until %s, needlessly after %s", seed, l.limits, got, latest)
			}
			l.now = got
			l.state.Start(l.limits, epoch.Add(got), cost)
			if random.IntN(4) == 0 {
				spent := random.Int64N(cost + 1)
				l.state.Settle(l.limits, epoch.Add(got), gate.Reply{Started: epoch.Add(got), Reserved: cost, Spent: spent})
				cost = spent
			}
			m = append(m, spending{got, cost})
		}
	}
}

// Whatever a provider says, the state can be stored and the gate opens within a day.
func TestNoReplyBreaksTheState(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		figure := func() int64 {
			return []int64{0, 0, 0, 1, 2, 50, -1, 1e9, math.MaxInt64, math.MinInt64}[random.IntN(10)]
		}
		l := newTimeline(t, gate.Limits{Adaptive: true, Concurrency: random.IntN(20)})
		var flying []time.Duration
		for range 300 {
			at := l.opening(figure()).At.Sub(epoch)
			if _, err := json.Marshal(l.status()); at > l.now+gate.LongestPause*11/10 || err != nil {
				t.Fatalf("seed %d: opens %s from now, with the status %+v", seed, at-l.now, l.status())
			}
			if len(flying) == 0 || random.IntN(2) == 0 {
				l.now = at + time.Duration(random.IntN(2))*ms
				l.state.Start(l.limits, epoch.Add(l.now), figure())
				flying = append(flying, l.now)
				continue
			}
			reply := gate.Reply{Answer: gate.Answer(random.IntN(3)), Reserved: figure(), Spent: figure()}
			if seed%2 == 0 {
				reply.Wait = time.Duration(figure())
			}
			for range random.IntN(int(seed%7) + 1) {
				reply.Quotas = append(reply.Quotas, gate.Quota{Cost: random.IntN(2) == 0, Remaining: figure(), Reset: time.Duration(figure())})
			}
			i := random.IntN(len(flying))
			l.now -= time.Duration(random.IntN(3)) * ms
			l.settle(flying[i], reply)
			flying = slices.Delete(flying, i, i+1)
		}
		restarted(l.state)
	}
}

func TestALargeRateIsStoredSmallAndWastesLittle(t *testing.T) {
	l := newTimeline(t, gate.Limits{Rates: per(10_000, day), MinDelay: 8 * sec, Adaptive: true})
	for range 30_001 {
		l.now = l.opening(0).At.Sub(epoch)
		l.state.Start(l.limits, epoch.Add(l.now), 0)
	}
	stored, _ := json.Marshal(l.state)
	if len(stored) > 2048 || l.now < 3*day || l.now > 3*day*101/100 {
		t.Errorf("three days' starts took %s, and are stored in %d bytes", l.now, len(stored))
	}
}

func unlimited() func() {
	limits, now := gate.Limits{Adaptive: true}, epoch
	var state gate.State
	return func() {
		now = state.Opening(limits, now.Add(10*time.Microsecond), 0).At
		state.Start(limits, now, 0)
		state.Settle(limits, now, gate.Reply{Answer: gate.Accepted, Started: now})
	}
}

func TestAnUnlimitedQueueAllocatesNothing(t *testing.T) {
	if allocations := testing.AllocsPerRun(1000, unlimited()); allocations > 0 {
		t.Errorf("%g allocations a start", allocations)
	}
}

func BenchmarkUnlimited(b *testing.B) {
	pass := unlimited()
	for b.Loop() {
		pass()
	}
}
