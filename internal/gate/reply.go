package gate

import "time"

// Answer is how a provider took one start.
type Answer uint8

const (
	// Silent teaches nothing: the start was cancelled, or was itself at fault.
	Silent Answer = iota
	// Accepted means that the provider did the work.
	Accepted
	// Refused means that the provider throttled it.
	Refused
	// Unavailable means a transient failure, which may be part of an outage.
	Unavailable
	// Blocked means an empty account or a spend cap.
	Blocked
)

// Reply is what the end of one start tells the gate.
type Reply struct {
	Answer Answer
	// Started is when the start was made.
	Started time.Time
	// Job tells jobs apart, so that one failing job is not taken for an outage.
	Job int64
	// Wait is the pause that the provider asked for, or zero.
	Wait time.Duration
	// Backoff is the pause to take after a refusal that asked for none.
	Backoff time.Duration
	// Reserved is the cost charged at the start, and Spent the real cost.
	// They are equal when the real cost is unknown.
	Reserved, Spent int64
	// Quotas are what the provider's rate-limit headers said.
	Quotas []Quota
	// Detail is the provider's reason, shown while the queue holds.
	Detail string
}

// Quota is one limit as a provider's headers report it.
type Quota struct {
	// Cost is set when the limit counts cost units, such as tokens, not calls.
	Cost bool
	// Limit is the size of the quota, or zero when it is not told.
	Limit     int64
	Remaining int64
	// Reset is the time until more is available, and Window the length of the
	// quota's period. Each is zero when it is not told.
	Reset, Window time.Duration
}
