package gate_test

import (
	"container/heap"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/retry"
)

// scenario is a backlog sent through a gate to a simulated provider, oldest job
// first, under the default retry policy.
type scenario struct {
	provider *simProvider
	limits   gate.Limits
	// The run ends when that many jobs have ended, or else after that many seconds.
	jobs    int
	seconds float64
	seed    uint64
	// broken makes an attempt fail as transient, before it reaches the provider.
	broken func(job int64, now float64) bool
	// late is the mean delay of one start in five, as on a busy machine.
	late float64
	// restarts passes the state through JSON after every reply.
	restarts bool
}

type outcome struct {
	// used is the percent of the quota used, and refusals those for each 100 jobs.
	used, refusals float64
	failed         int
	seconds        float64
	// exceeded is set if a written limit was broken.
	exceeded bool
}

func (o outcome) loss() float64 { return 100 - o.used + o.refusals }

type simJob struct {
	id, tokens int64
	history    backoff.History
}

// event is a reply that arrives, or without one a job that comes due.
type event struct {
	at    time.Duration
	job   *simJob
	reply *gate.Reply
}

type events []event

func (e events) Len() int           { return len(e) }
func (e events) Less(i, j int) bool { return e[i].at < e[j].at }
func (e events) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)        { *e = append(*e, x.(event)) }
func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

type simulation struct {
	scenario
	outcome
	random  *rand.Rand
	state   gate.State
	now     time.Duration
	events  events
	due     []*simJob
	fresh   *simJob
	starts  []time.Duration
	running int

	succeeded, refused int
	// otherAt is the next call of another client, and offered the quota up to offeredAt.
	otherAt, offered, offeredAt float64
}

func (s scenario) run() outcome {
	sim := &simulation{scenario: s, random: rand.New(rand.NewPCG(s.seed, 2))}
	sim.draw(1)
	for sim.succeeded+sim.failed < s.jobs || sim.now.Seconds() < s.seconds {
		sim.step()
	}
	sim.offer(sim.now.Seconds())
	sim.outcome.seconds = sim.now.Seconds()
	sim.used = min(100, 100*s.provider.served/sim.offered)
	sim.refusals = 100 * float64(sim.refused) / float64(sim.succeeded)
	return sim.outcome
}

func (s *simulation) draw(id int64) {
	if s.fresh = nil; s.jobs == 0 || id <= int64(s.jobs) {
		s.fresh = &simJob{id: id, tokens: meanTokens/5 + s.random.Int64N(meanTokens*8/5)}
	}
}

// step makes the next start or handles the next event, whichever comes first.
func (s *simulation) step() {
	job := s.fresh
	if len(s.due) > 0 {
		job = s.due[0]
	}
	if slots := s.state.Slots(s.limits); job != nil && (slots == 0 || s.running < slots) {
		at := s.state.Opening(s.limits, epoch.Add(s.now), job.tokens).At.Sub(epoch)
		if len(s.events) == 0 || at < s.events[0].at {
			s.now = at
			s.start(job)
			return
		}
	}
	next := heap.Pop(&s.events).(event)
	s.now = max(s.now, next.at)
	if next.reply != nil {
		s.end(next.job, *next.reply)
		return
	}
	place, _ := slices.BinarySearchFunc(s.due, next.job.id, func(j *simJob, id int64) int { return int(j.id - id) })
	s.due = slices.Insert(s.due, place, next.job)
}

func (s *simulation) start(job *simJob) {
	if job == s.fresh {
		s.draw(job.id + 1)
	} else {
		s.due = s.due[1:]
	}
	if s.late > 0 && s.random.IntN(5) == 0 {
		s.now += duration(s.late * s.random.ExpFloat64())
	}
	now := s.now.Seconds()
	s.disturb(now)
	s.state.Start(s.limits, epoch.Add(s.now), job.tokens)
	s.running++
	s.checkLimits()
	reply, takes := gate.Reply{Answer: gate.Unavailable}, s.provider.latency
	if s.broken == nil || !s.broken(job.id, now) {
		reply, takes = s.provider.answer(now, job.tokens, s.random)
	}
	reply.Started, reply.Job, reply.Reserved = epoch.Add(s.now), job.id, job.tokens
	heap.Push(&s.events, event{s.now + duration(takes), job, &reply})
	// A start takes a moment, so no two are simultaneous.
	s.now += 20 * time.Microsecond
}

func (s *simulation) checkLimits() {
	s.exceeded = s.exceeded || s.running > s.limits.Concurrency
	for _, rate := range s.limits.Rates {
		if s.starts = append(s.starts, s.now); int64(len(s.starts)) > rate.Count {
			s.exceeded = s.exceeded || s.now-s.starts[0] < rate.Per
			s.starts = s.starts[1:]
		}
	}
}

// disturb applies the provider's twist up to now.
func (s *simulation) disturb(now float64) {
	p, midway := s.provider, s.scenario.seconds/2
	if p.change != 0 && now >= midway && s.offeredAt == 0 {
		s.offer(midway)
		p.scale(p.change)
	}
	for p.twist == shared && s.otherAt <= now {
		p.admit(s.otherAt, 1, p.replyTime(s.random))
		s.otherAt += s.random.ExpFloat64() / (0.3 * p.rate)
	}
}

func (s *simulation) offer(until float64) {
	s.offered, s.offeredAt = s.offered+s.provider.rate*(until-s.offeredAt), until
}

func (s *simulation) end(job *simJob, reply gate.Reply) {
	s.running--
	failure := &retry.Error{Verdict: retry.VerdictTransient}
	if reply.Answer == gate.Refused {
		s.refused++
		failure = &retry.Error{Verdict: retry.VerdictThrottled, After: reply.Wait}
	} else {
		reply.Spent = reply.Reserved
	}
	s.state.Settle(s.limits, epoch.Add(s.now), reply)
	if s.restarts {
		s.state = *restarted(&s.state)
	}
	if reply.Answer == gate.Accepted {
		s.succeeded++
		return
	}
	// The policy's jitter is drawn here, from the run's seed.
	policy := retry.Default()
	jitter := policy.Jitter * s.random.Float64()
	policy.Jitter = 0
	wait, again := job.history.Next(policy, failure, epoch.Add(s.now))
	if !again {
		s.failed++
		return
	}
	wait = max(time.Duration(math.Round(float64(wait)*(1-jitter))), reply.Wait)
	heap.Push(&s.events, event{at: s.now + wait, job: job})
}
