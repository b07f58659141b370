package figures

import (
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/retry"
)

// tally is activity that is not in the store yet.
type tally map[slot]*store.Activity

// slot is one step of a series, at the finest resolution.
type slot struct {
	Series
	number int64
}

func slotOf(series Series, at time.Time) slot { return slot{series, at.UnixNano() / int64(finestStep)} }

func (s slot) start() time.Time { return time.Unix(0, s.number*int64(finestStep)).UTC() }

func (t tally) of(s slot) *store.Activity {
	if t[s] == nil {
		t[s] = &store.Activity{}
	}
	return t[s]
}

// counter adds a round to a tally. Neighbours in a round are mostly alike, so
// it remembers its last look-ups.
type counter struct {
	tally
	now             time.Time
	lastSlot        slot
	lastLane        *store.LaneKey
	ofSlot, ofHook  *store.Activity
	failedTransient map[job.ID]bool
}

func (t tally) count(round *engine.Round, now time.Time) {
	c := counter{tally: t, now: now, failedTransient: map[job.ID]bool{}}
	for _, start := range round.Starts {
		c.queue(start.Queue, start.At).Starts++
	}
	for i := range round.Replies {
		c.reply(&round.Replies[i])
	}
	for i := range round.Attempts {
		c.attempt(&round.Attempts[i])
	}
	for _, ending := range round.Endings {
		c.ending(c.queue(ending.Lane.Queue, now), ending.Record)
		c.ending(c.hook(ending.Lane), ending.Record)
	}
}

func (c *counter) queue(name string, at time.Time) *store.Activity {
	if s := slotOf(Series{Queue, name}, at); s != c.lastSlot {
		c.lastSlot, c.ofSlot = s, c.of(s)
	}
	return c.ofSlot
}

func (c *counter) hook(lane *store.LaneKey) *store.Activity {
	if lane != c.lastLane {
		c.lastLane, c.ofHook = lane, c.of(slotOf(Series{Hook, lane.HookName()}, c.now))
	}
	return c.ofHook
}

func (c *counter) reply(reply *engine.Reply) {
	queue := c.queue(reply.Queue, c.now)
	queue.Cost += reply.Spent
	switch reply.Answer {
	case gate.Accepted:
		addTime(queue, reply.Took)
	case gate.Refused:
		queue.Refusals++
	case gate.Unavailable, gate.Blocked:
		queue.Errors++
	}
}

func (c *counter) attempt(attempt *engine.Attempt) {
	hook := c.hook(attempt.Lane)
	hook.Starts++
	switch attempt.Outcome {
	case string(job.Succeeded):
		addTime(hook, attempt.Took)
	case string(retry.VerdictThrottled):
		hook.Refusals++
	case string(retry.VerdictBlocked):
		hook.Errors++
	case string(retry.VerdictTransient):
		hook.Errors++
		c.failedTransient[attempt.Job] = true
		if attempt.Kind == engine.KindTimeout {
			hook.Timeouts++
		}
	case string(retry.VerdictPermanent):
		hook.Errors++
		// Its reply taught the gate nothing, and so was not counted.
		c.queue(attempt.Lane.Queue, c.now).Errors++
	}
}

func (c *counter) ending(a *store.Activity, r *store.Record) {
	switch r.State {
	case job.Succeeded:
		if a.Succeeded++; r.Attempts > 1 {
			a.Recovered++
		}
	case job.Failed:
		if a.Failed++; c.failedTransient[r.ID] {
			a.Exhausted++
		}
	default:
		a.Cancelled++
	}
}
