package config

import (
	"maps"
	"slices"
	"time"
)

const (
	defaultTimeout = time.Hour
	defaultGrace   = 10 * time.Second
	maxAlertAfter  = 1_000_000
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
	Agent  *Agent
	Index  *Index
	// Via is the gateway that an agent or an index calls, as "project/name".
	Via string

	// Unset is the error for the variables that the action lacks. While it is
	// not nil, the action must not run.
	Unset error `json:"-"`
}

// actions has, for each key that names an action, the function that reads it.
// That function may ask for more of the hook's keys.
func actions() map[string]func(*Hook, *fields) {
	return map[string]func(*Hook, *fields){
		"run":    readRun,
		"http":   readHTTP,
		"notify": readNotify,
		"agent":  readAgent,
		"index":  readIndex,
	}
}

func readHook(name string, f *fields) *Hook {
	hook := &Hook{
		Name:       name,
		On:         readOn(f.get("on")),
		Queue:      f.get("queue").queueName(),
		QueueNamed: f.get("queue").present(),
		Retry:      readRetry(f.get("retry")),
		Timeout:    or(f.get("timeout").duration(time.Millisecond), defaultTimeout),
		Grace:      or(f.get("grace").duration(0), defaultGrace),
		AlertAfter: or(f.get("alert_after").count(maxAlertAfter), 0),
		Then:       f.get("then").hookName(),
		OnCancel:   f.get("on_cancel").hookName(),
		OnFailure:  f.get("on_failure").hookName(),
	}
	readers := actions()
	hook.Action = f.oneOf(slices.Sorted(maps.Keys(readers))...)
	// Every action that is there is read, so that a second one's mistakes show too.
	hook.Unset = f.r.unsetIn(func() {
		for key, read := range readers {
			if f.get(key).present() {
				read(hook, f)
			}
		}
	})
	refuseRunKeys(hook, f)
	return hook
}
