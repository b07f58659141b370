package job

// Step is something that happens to a job.
type Step uint8

// The steps of a job's life.
const (
	// Start claims the job for an attempt.
	Start Step = iota
	// Succeed ends the attempt well.
	Succeed
	// Requeue ends the attempt, and the job deserves another.
	Requeue
	// Fail ends the job badly.
	Fail
	// Cancel is a request to stop for good.
	Cancel
	// Revive is a request to run an ended job again.
	Revive
)

// After is the state that a step leads to. A step that does not apply changes nothing.
func (s State) After(step Step) State {
	type move struct {
		from State
		step Step
	}
	switch (move{s, step}) {
	case move{Queued, Start}:
		return Running
	case move{Running, Requeue}, move{Failed, Revive}, move{Cancelled, Revive}:
		return Queued
	case move{Running, Cancel}:
		return Cancelling
	case move{Running, Succeed}, move{Cancelling, Succeed}:
		return Succeeded
	case move{Queued, Fail}, move{Running, Fail}:
		return Failed
	case move{Queued, Cancel}, move{Cancelling, Requeue}, move{Cancelling, Fail}:
		return Cancelled
	default:
		return s
	}
}

// Partial reports whether a provider may have acted on a job that ended in s.
func (s State) Partial(attempts int) bool {
	return attempts > 0 && (s == Failed || s == Cancelled)
}
