// Package paced makes calls through a gate and retries those that deserve it.
// The in-memory limiter and the gateway differ only in the Gate they give it.
package paced

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/pause"
	"github.com/ecluse/ecluse/internal/provider"
	"github.com/ecluse/ecluse/retry"
)

// Gate admits one start at a time.
type Gate interface {
	// Acquire waits for a start and reserves its cost. The cost may be an
	// estimate, so one above the budget should wait for an empty window, not fail.
	Acquire(ctx context.Context, cost int64) (Permit, error)
}

// Permit is a start that holds a slot.
type Permit interface {
	// Done frees the slot. It is called exactly once, from any goroutine, with
	// every field of the reply filled in but Started, which the permit knows.
	Done(gate.Reply)
}

// Call is one piece of work, across its attempts.
type Call struct {
	gate    Gate
	policy  retry.Policy
	cost    int64
	id      int64
	history backoff.History
	failure *retry.Error
	due     time.Time
}

// NewCall prepares work that reserves cost at each attempt.
func NewCall(g Gate, policy retry.Policy, cost int64) *Call {
	// A negative id is never that of a job on the same gate.
	return &Call{gate: g, policy: policy, cost: cost, id: -1 - rand.Int64N(1<<53)}
}

// Begin waits out the backoff, holding no slot, and then for the gate.
func (c *Call) Begin(ctx context.Context) (Permit, error) {
	if c.failure == nil {
		return c.gate.Acquire(ctx, c.cost)
	}
	var permit Permit
	err := pause.Until(ctx, c.due)
	if err == nil {
		permit, err = c.gate.Acquire(ctx, c.cost)
	}
	if err != nil {
		return nil, fmt.Errorf("%w while waiting to retry after: %w", err, c.failure)
	}
	return permit, nil
}

// Reply tells the gate of an attempt's end. It takes the reserved cost for the
// real one, unless the provider turned the attempt away.
func (c *Call) Reply(failure *retry.Error) gate.Reply {
	reply := provider.Reply(failure)
	reply.Job, reply.Reserved, reply.Spent = c.id, c.cost, c.cost
	if turnedAway(reply) {
		reply.Spent, reply.Backoff = 0, c.policy.Backoff(c.history.Failures)
	}
	return reply
}

// Again records a failure, and reports whether the policy allows another attempt.
func (c *Call) Again(failure *retry.Error) bool {
	now := time.Now()
	wait, again := c.history.Next(c.policy, failure, now)
	c.failure, c.due = failure, now.Add(wait)
	return again
}

// Judge gives err its verdict. Once the caller has given up, a failure is final,
// and says nothing of the provider unless it is a refusal.
func Judge(ctx context.Context, err error) *retry.Error {
	failure := retry.Judge(err)
	if failure != nil && failure.Verdict == retry.VerdictTransient && ctx.Err() != nil {
		failure.Verdict = retry.VerdictPermanent
	}
	return failure
}

func turnedAway(reply gate.Reply) bool {
	return reply.Answer == gate.Refused || reply.Answer == gate.Blocked
}
