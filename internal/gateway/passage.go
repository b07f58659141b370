package gateway

import (
	"context"
	"sync"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/paced"
)

// passage takes one call through the durable gate, as often as it is tried. For
// a job's call it keeps the job's counts, and holds its timeout whenever the
// call waits on the queue and not on the provider.
type passage struct {
	engine *engine.Engine
	queue  string
	loan   *engine.Loan

	mu     sync.Mutex
	permit *engine.Permit
	// resume is set while the timeout is held.
	resume func()
	ended  bool
}

// Acquire implements paced.Gate.
func (p *passage) Acquire(ctx context.Context, cost int64) (paced.Permit, error) {
	p.setWaiting(true)
	defer p.setWaiting(false)
	var err error
	p.permit, err = p.engine.Acquire(ctx, p.queue, cost)
	return p, err
}

// Done implements paced.Permit.
func (p *passage) Done(reply gate.Reply) {
	p.permit.Done(reply)
	if p.loan == nil {
		return
	}
	attempt := p.loan.Attempt()
	attempt.Count("gateway_calls", 1)
	if reply.Spent > 0 {
		attempt.Count("gateway_tokens", reply.Spent)
	}
	if reply.Answer == gate.Refused {
		attempt.Count("gateway_throttled", 1)
	}
	// A backoff may follow.
	p.setWaiting(reply.Answer != gate.Accepted)
}

func (p *passage) end() {
	p.mu.Lock()
	p.ended = true
	p.mu.Unlock()
	p.setWaiting(false)
}

func (p *passage) setWaiting(waiting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.loan == nil:
	case waiting && p.resume == nil && !p.ended:
		p.resume = p.loan.HoldTimeout()
	case !waiting && p.resume != nil:
		p.resume()
		p.resume = nil
	}
}
