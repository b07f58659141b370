package gate_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

const ms, sec, minute, day = time.Millisecond, time.Second, time.Minute, 24 * time.Hour

var epoch = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// restarted is the state as a new process would find it.
func restarted(state *gate.State) *gate.State {
	stored, err := json.Marshal(state)
	found := new(gate.State)
	if err == nil {
		err = json.Unmarshal(stored, found)
	}
	if err != nil {
		panic(err)
	}
	return found
}

// timeline drives a gate by hand. It restarts the gate before every start.
type timeline struct {
	*testing.T
	limits gate.Limits
	state  *gate.State
	now    time.Duration
}

func newTimeline(t *testing.T, limits gate.Limits) *timeline {
	return &timeline{T: t, limits: limits, state: new(gate.State)}
}

func per(count int64, span time.Duration) []gate.Rate { return []gate.Rate{{Count: count, Per: span}} }

func (l *timeline) opening(cost int64) gate.Opening {
	return l.state.Opening(l.limits, epoch.Add(l.now), cost)
}

func (l *timeline) status() gate.Status { return l.state.Status(l.limits, epoch.Add(l.now)) }

// start makes one start as early as it can, and returns its time.
func (l *timeline) start(cost int64) time.Duration {
	l.state = restarted(l.state)
	l.now = l.opening(cost).At.Sub(epoch)
	l.state.Start(l.limits, epoch.Add(l.now), cost)
	return l.now
}

// expect checks the times of the next starts, which may be late by their margins.
func (l *timeline) expect(cost int64, times ...time.Duration) {
	l.Helper()
	for _, want := range times {
		if got := l.start(cost); got < want || got >= want+20*ms {
			l.Fatalf("started at %s, want %s", got, want)
		}
	}
}

// settle ends, 1 ms from now, the start made at started.
func (l *timeline) settle(started time.Duration, reply gate.Reply) {
	l.now += ms
	reply.Started = epoch.Add(started)
	l.state.Settle(l.limits, epoch.Add(l.now), reply)
}

func (l *timeline) retune(limits gate.Limits) {
	l.state.Retune(l.limits, limits)
	l.limits = limits
}

func TestGoingIdleForgetsNothing(t *testing.T) {
	for _, limits := range []gate.Limits{{MinDelay: sec}, {Rates: per(1, sec)}} {
		l := newTimeline(t, limits)
		for i := range 3 {
			l.expect(0, time.Duration(i)*sec)
			l.settle(l.now, gate.Reply{Answer: gate.Accepted})
		}
		l.now = time.Hour
		l.expect(0, time.Hour, time.Hour+sec)
	}
}

func TestARateHoldsAcrossAMinutesEdge(t *testing.T) {
	l := newTimeline(t, gate.Limits{Rates: per(5, minute)})
	l.now = minute - ms
	l.expect(0, slices.Repeat([]time.Duration{minute - ms}, 5)...)
	l.expect(0, slices.Repeat([]time.Duration{2*minute - ms}, 5)...)
}

func TestADailyRateSurvivesARestart(t *testing.T) {
	newTimeline(t, gate.Limits{Rates: per(3, day)}).expect(0, 0, 0, 0, day)
}

func TestAPauseStopsEverythingAndEndsWithoutABurst(t *testing.T) {
	for _, adaptive := range []bool{false, true} {
		l := newTimeline(t, gate.Limits{Concurrency: 10, Adaptive: adaptive})
		l.expect(0, make([]time.Duration, 10)...)
		l.settle(0, gate.Reply{Answer: gate.Refused, Wait: 30 * sec})
		if why := l.opening(0).Why; why != gate.Paused || l.status().PausedUntil.Sub(epoch) != 30*sec+ms {
			t.Errorf("waits because %q, with the status %+v", why, l.status())
		}
		l.expect(0, 30*sec)
		for range 9 {
			if before := l.now; l.start(0)-before < 20*ms {
				t.Fatalf("adaptive %v: a burst at %s", adaptive, l.now)
			}
		}
	}
}

func TestAPauseOnlyGrows(t *testing.T) {
	l := newTimeline(t, gate.Limits{})
	l.expect(0, 0, 0, 0)
	l.settle(0, gate.Reply{Answer: gate.Refused, Wait: 300 * sec})
	l.settle(0, gate.Reply{Answer: gate.Refused, Wait: sec})
	l.settle(0, gate.Reply{Answer: gate.Accepted})
	l.expect(0, 300*sec)
}

func TestAPauseIsBoundedAndCanBeLifted(t *testing.T) {
	l := newTimeline(t, gate.Limits{})
	l.settle(l.start(0), gate.Reply{Answer: gate.Refused, Wait: 1<<63 - 1})
	if until := l.opening(0).At.Sub(epoch); until != gate.LongestPause+ms {
		t.Errorf("paused until %s", until)
	}
	l.state.Resume()
	l.expect(0, ms, ms)
}

func TestABareRefusalPausesAFixedQueueForItsBackoff(t *testing.T) {
	l := newTimeline(t, gate.Limits{})
	l.settle(l.start(0), gate.Reply{Answer: gate.Refused, Backoff: 2 * sec})
	l.expect(0, 2*sec)
}

func TestABudget(t *testing.T) {
	limits := gate.Limits{Budgets: per(100, minute)}
	newTimeline(t, limits).expect(60, 0, minute, 2*minute)

	refunded := newTimeline(t, limits)
	refunded.settle(refunded.start(60), gate.Reply{Answer: gate.Accepted, Reserved: 60, Spent: 40})
	refunded.expect(60, 0, minute)

	indebted := newTimeline(t, limits)
	indebted.expect(10, 0)
	indebted.now = 20 * sec
	indebted.settle(0, gate.Reply{Answer: gate.Accepted, Reserved: 10, Spent: 250})
	indebted.expect(1, 80*sec)

	late := newTimeline(t, limits)
	late.expect(100, 0, minute)
	late.settle(0, gate.Reply{Answer: gate.Accepted, Reserved: 100})
	late.expect(1, 2*minute)

	if limits.Fits(100) != nil || limits.Fits(101) == nil || limits.Fits(-1) == nil {
		t.Error("a cost fits from 0 up to the budget")
	}
	newTimeline(t, limits).expect(500, 0, minute)
}

func TestNewLimitsCountEarlierStarts(t *testing.T) {
	l := newTimeline(t, gate.Limits{})
	for i := range 5 {
		l.now = time.Duration(i) * sec
		l.start(30)
	}
	l.retune(gate.Limits{MinDelay: 2 * sec})
	l.expect(30, 6*sec)
	l.retune(gate.Limits{Rates: per(5, minute)})
	l.expect(30, minute+sec)
	l.retune(gate.Limits{Budgets: per(100, time.Hour)})
	l.expect(30, time.Hour+4*sec)
}

func TestAnEarlyTimeCannotSlipPast(t *testing.T) {
	l := newTimeline(t, gate.Limits{MinDelay: sec})
	l.now = 10 * sec
	l.start(0)
	l.state.Start(l.limits, epoch.Add(9*sec), 0)
	l.now = 9 * sec
	l.expect(0, 11*sec)
}

func TestABlockedAccountHoldsUntilAProbeWorks(t *testing.T) {
	l := newTimeline(t, gate.Limits{Concurrency: 5})
	l.expect(0, 0, 0)
	l.settle(0, gate.Reply{Answer: gate.Blocked, Detail: "no credit"})
	l.settle(0, gate.Reply{Answer: gate.Accepted})
	if s := l.status(); !s.Held || !s.Blocked || !strings.Contains(s.HoldReason, "no credit") || l.state.Slots(l.limits) != 1 {
		t.Fatalf("got %+v", s)
	}
	for _, at := range []time.Duration{1, 3, 7, 15, 30, 45} {
		l.expect(0, at*minute)
		l.settle(l.now, gate.Reply{Answer: gate.Blocked})
	}
	l.settle(l.start(0), gate.Reply{Answer: gate.Accepted})
	if l.status().Held || l.state.Slots(l.limits) != 5 || l.state.Paced(l.limits) {
		t.Errorf("still %+v", l.status())
	}
}

func TestAnOutageTakesFiveDifferentJobsInARow(t *testing.T) {
	const succeeds = 0
	for _, c := range []struct {
		jobs           []int64
		adaptive, held bool
	}{
		{[]int64{1, 2, 3, 4, 5}, true, true},
		{[]int64{1, 2, 3, 4, 5}, false, false},
		{[]int64{1, 2, 1, 2, 3, 4, 1}, true, false},
		{[]int64{1, 2, 3, 4, succeeds, 5}, true, false},
	} {
		l := newTimeline(t, gate.Limits{Adaptive: c.adaptive})
		for _, job := range c.jobs {
			reply := gate.Reply{Answer: gate.Unavailable, Job: job}
			if job == succeeds {
				reply.Answer = gate.Accepted
			}
			l.settle(l.start(0), reply)
		}
		if l.status().Held != c.held {
			t.Errorf("%+v: got %+v", c, l.status())
		}
	}
}

func TestHeadersStopAQueueBeforeTheFirstRefusal(t *testing.T) {
	l := newTimeline(t, gate.Limits{Adaptive: true})
	l.settle(l.start(0), gate.Reply{Answer: gate.Accepted, Quotas: []gate.Quota{{Limit: 5000, Remaining: 100, Reset: time.Hour}}})
	for range 100 {
		l.start(0)
	}
	if l.now > sec || l.opening(0).Why != gate.QuotaSpent || l.status().Learned == "" {
		t.Fatalf("at %s, waits because %q", l.now, l.opening(0).Why)
	}
	l.expect(0, time.Hour)
}

func TestADailyAllowanceDoesNotLowerTheLearnedPaceThatIsShown(t *testing.T) {
	learned := func(rates ...gate.Rate) float64 {
		l := newTimeline(t, gate.Limits{Adaptive: true, Rates: rates})
		for range 2 {
			l.settle(l.start(0), gate.Reply{Answer: gate.Refused})
		}
		return l.status().Pace
	}
	if with, without := learned(gate.Rate{Count: 100, Per: 24 * time.Hour}), learned(); with != without {
		t.Errorf("the pace is %g with the allowance, and %g without", with, without)
	}
}

func TestALearnedPaceIsShownAndCanBeForgotten(t *testing.T) {
	l := newTimeline(t, gate.Limits{Adaptive: true})
	for range 2 {
		l.settle(l.start(0), gate.Reply{Answer: gate.Refused})
	}
	if s := l.status(); s.Pace == 0 || s.Learned == "" || l.opening(0).Why != gate.LearnedPace {
		t.Fatalf("got %+v", s)
	}
	l.state.Forget()
	if s := l.status(); s != (gate.Status{}) || l.opening(0).Why != gate.Open {
		t.Errorf("still %+v", s)
	}
}

func TestLeastTime(t *testing.T) {
	for _, limits := range []gate.Limits{
		{}, {MinDelay: 200 * ms}, {Rates: per(7, minute)}, {MinDelay: sec, Rates: per(20, minute)},
		{Rates: slices.Concat(per(5, sec), per(30, time.Hour))},
	} {
		l := newTimeline(t, limits)
		l.start(0)
		least := l.state.LeastTime(limits, epoch, 100)
		for range 100 {
			l.start(0)
		}
		if least > l.now || least < l.now-sec-10*ms {
			t.Errorf("%+v: foresaw %s and took %s", limits, least, l.now)
		}
	}
	if got := new(gate.State).LeastTime(gate.Limits{Rates: per(1, day)}, epoch, 1_000_000); got < 365*day {
		t.Errorf("a million days overflowed to %s", got)
	}
}
