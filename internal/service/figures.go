package service

import (
	"context"
	"time"
)

// Charts reads what queues and hooks have done over time, on all nodes.
type Charts interface {
	Figures(ctx context.Context, request FiguresRequest) (Figures, error)
}

// MaxPoints bounds the points of a series. The step is the finest that fits.
const MaxPoints = 500

// FiguresRequest selects series and a span of time. Here, an empty project means every project.
type FiguresRequest struct {
	Project string
	// Queue and Hook are a name, or "*" for all. With neither, the answer has all of both.
	Queue, Hook string
	// Last is the span as users type it, such as 15m (the default) or 7d. It ends at Until, or now.
	Last  string
	Until time.Time
	// Totals leaves out the points.
	Totals bool
}

// Figures are series over the same steps of time.
type Figures struct {
	From        time.Time `json:"from"`
	To          time.Time `json:"to"`
	StepSeconds float64   `json:"step_seconds"`
	Queues      []Series  `json:"queues"`
	Hooks       []Series  `json:"hooks"`
	// Queued and Running count the project's jobs now, whoever owns their queue.
	Queued  int64 `json:"queued"`
	Running int64 `json:"running"`
}

// Series is one queue or hook over time.
type Series struct {
	Project string   `json:"project"`
	Name    string   `json:"name"`
	Total   Activity `json:"total"`
	// Points has one point for each step, oldest first. The last step may be under way.
	Points []Point `json:"points"`
	// Changes are those of the span, oldest first.
	Changes []SettingsChange `json:"changes"`
}

// Point is one step of a series.
type Point struct {
	At time.Time `json:"at"`
	Activity
	// Backlog and Running are the most jobs that were seen queued, and running.
	Backlog int64 `json:"backlog"`
	Running int64 `json:"running"`
	// These are a queue's, as the step ended. Zero means none.
	Concurrency      int     `json:"concurrency,omitempty"`
	LimitPerSecond   float64 `json:"limit_per_second,omitempty"`
	LearnedPerSecond float64 `json:"learned_per_second,omitempty"`
}

// Activity is what happened in a span of time.
type Activity struct {
	// Starts counts attempts and, on a queue, gateway calls. Refusals are those
	// that were throttled, and Errors those that failed otherwise.
	Starts   int64 `json:"starts"`
	Refusals int64 `json:"refusals"`
	Errors   int64 `json:"errors"`
	// Succeeded, Failed and Cancelled count the jobs that ended.
	Succeeded int64 `json:"succeeded"`
	Failed    int64 `json:"failed"`
	Cancelled int64 `json:"cancelled"`
	Cost      int64 `json:"cost,omitempty"`
	// RunTime is that of the starts that succeeded, and is left out when none did.
	RunTime RunTime `json:"run_time,omitzero"`
}

// RunTime is in seconds. Median and P95 are right to within 5%.
type RunTime struct {
	Median float64 `json:"median"`
	P95    float64 `json:"p95"`
	Max    float64 `json:"max"`
}

// ByFile is the author of the changes that come from a project's definition.
const ByFile = "file"

// SettingsChange is a change to a queue or a hook, by an operator or ByFile.
type SettingsChange struct {
	Change
	// Action is queue.set, .pause, .resume or .reset, the same for schedule, or hook.set.
	Action string `json:"action"`
	// Subject is the name of the queue or hook.
	Subject string `json:"subject"`
	// Detail says what changed, such as "concurrency: 3 → 2".
	Detail string `json:"detail,omitempty"`
}
