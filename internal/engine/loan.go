package engine

import (
	"context"
	"crypto/rand"

	"github.com/ecluse/ecluse/internal/job"
)

// JobTokenPrefix tells a job's token from an API token.
const JobTokenPrefix = "ecj_"

// Token implements job.Attempt.
func (a *attempt) Token() string {
	e := a.lock.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if a.token == "" && !a.finished {
		a.token = JobTokenPrefix + rand.Text()
		e.tokens[a.token] = a
	}
	return a.token
}

// revokeToken also takes back the slot that the attempt lent. The caller holds Engine.mu.
func (a *attempt) revokeToken() {
	if a.token == "" {
		return
	}
	delete(a.lock.engine.tokens, a.token)
	if a.loans > 0 {
		a.lock.load.Lent--
	}
}

// Loan is a running attempt that waits on a gateway. Until Return, its slot may
// be used by gateway calls.
type Loan struct{ attempt *attempt }

// Borrow finds the attempt that holds a job token, on this node.
func (e *Engine) Borrow(token string) (loan *Loan, found bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	a := e.tokens[token]
	if a == nil {
		return nil, false
	}
	if a.loans++; a.loans == 1 {
		a.lock.load.Lent++
		a.lock.markChanged()
	}
	return &Loan{a}, true
}

// Attempt is the attempt that lends.
func (l *Loan) Attempt() job.Attempt { return l.attempt }

// Project is the project of the job that lends.
func (l *Loan) Project() string { return l.attempt.lane.Project }

// Context ends when the attempt is stopped or ends.
func (l *Loan) Context() context.Context { return l.attempt.ctx }

// HoldTimeout makes the attempt's timeout stand still until resume is called.
func (l *Loan) HoldTimeout() (resume func()) {
	e := l.attempt.lock.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	l.attempt.deadline.hold()
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		l.attempt.deadline.resume()
	}
}

// Return ends the loan. It is called once.
func (l *Loan) Return() {
	a := l.attempt
	e := a.lock.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if a.loans--; a.loans == 0 && !a.finished {
		a.lock.load.Lent--
		a.lock.markChanged()
	}
}
