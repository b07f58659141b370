// Package retry decides what a failure deserves: it gives each one a verdict,
// and says how long to back off before the next attempt.
package retry

import (
	"errors"
	"time"
)

// Verdict is the class of a failed attempt.
type Verdict string

const (
	// VerdictThrottled means that the provider asked for a slower pace.
	VerdictThrottled Verdict = "throttled"
	// VerdictTransient means that the same call may work later.
	VerdictTransient Verdict = "transient"
	// VerdictBlocked means that nothing works until someone mends the account.
	VerdictBlocked Verdict = "blocked"
	// VerdictPermanent means that trying again would not help.
	VerdictPermanent Verdict = "permanent"
)

// Error is a failure with its verdict.
type Error struct {
	Verdict Verdict
	// Kind groups like failures in a few words, such as "http 503" or "timeout".
	Kind string
	// After is the wait that the provider asked for, or zero.
	After time.Duration
	// Guessed marks a verdict that may be wrong, as one read from free text may
	// be. Its attempt always counts.
	Guessed bool
	// Err is what went wrong.
	Err error
}

func (e *Error) Error() string {
	if e.Err == nil {
		return string(e.Verdict)
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Throttled marks err as a refusal. A zero after means that no wait was given.
func Throttled(err error, after time.Duration) error {
	return &Error{Verdict: VerdictThrottled, Kind: "throttled", After: after, Err: err}
}

// Transient marks err as worth another attempt.
func Transient(err error) error {
	return &Error{Verdict: VerdictTransient, Kind: "transient", Err: err}
}

// Blocked marks err as an empty account or a spend cap.
func Blocked(err error) error {
	return &Error{Verdict: VerdictBlocked, Kind: "blocked", Err: err}
}

// Permanent marks err as final, whatever it wraps.
func Permanent(err error) error {
	return &Error{Verdict: VerdictPermanent, Kind: "error", Err: err}
}

// Judge gives err its verdict: the one it was marked with, else transient for a
// timeout or a failed connection, else permanent. It returns nil for a nil error.
func Judge(err error) *Error {
	if err == nil {
		return nil
	}
	judged := Error{Verdict: VerdictPermanent, Kind: "error"}
	if marked, ok := errors.AsType[*Error](err); ok {
		judged = *marked
	} else if kind := networkFault(err); kind != "" {
		judged = Error{Verdict: VerdictTransient, Kind: kind}
	}
	judged.Err = err
	return &judged
}
