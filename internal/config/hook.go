package config

import (
	"time"
)

// Hook is a named action, the triggers that start it, and its queue.
type Hook struct {
	Name string
	// Queue is "project/name". Unless QueueNamed, it is the project's default
	// queue, and a follow-up uses its cause's queue instead.
	Queue      string
	QueueNamed bool
	Retry      RetryOverride
	// Timeout bounds one attempt, and Grace the time between TERM and KILL.
	Timeout, Grace time.Duration
	// AlertAfter is how many failures in a row open an alert. Zero leaves the
	// default, which depends on the trigger.
	AlertAfter int
	// Then, OnCancel and OnFailure name hooks of the same project, or are empty.
	Then, OnCancel, OnFailure string
	On                        On

	// Action is the key of the one action below that is set, such as "run".
	Action string
	Run    *Run
	HTTP   *HTTP
	Notify *Notify

	// Unset is the error for the variables that the action lacks. While it is
	// not nil, the action must not run.
	Unset error
}
