package service

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

// Sheets sums up how projects are set and how they fare.
type Sheets interface {
	Sheet(ctx context.Context, request SheetRequest) (Sheet, error)
}

// SheetRequest selects projects and a span of time. Here, an empty project means every project.
type SheetRequest struct {
	Project string
	// Last is the span up to now, as users type it. The default is 7d.
	Last string
}

// Sheet is the settings in force, with the figures of a span of time.
type Sheet struct {
	From     time.Time      `json:"from"`
	To       time.Time      `json:"to"`
	Projects []ProjectSheet `json:"projects"`
}

// ProjectSheet is one project's part of the sheet.
type ProjectSheet struct {
	Name     string `json:"name"`
	Timezone string `json:"timezone"`
	// Advice comes most pressing first.
	Advice []Advice     `json:"advice"`
	Queues []QueueSheet `json:"queues"`
	Hooks  []HookSheet  `json:"hooks"`
	// History is the latest changes, whatever the span, newest first.
	History []PastChange `json:"history"`
}

// QueueSheet is a queue, and how it has fared.
type QueueSheet struct {
	Queue
	// Retry is the policy of the hooks that have none of their own, where the queue has one.
	Retry   Retry   `json:"retry,omitzero"`
	Figures Summary `json:"figures"`
}

// HookSheet is a hook, and how it has fared.
type HookSheet struct {
	Hook
	Schedule *Schedule `json:"schedule,omitempty"`
	Figures  Summary   `json:"figures"`
	// Errors are the kinds seen in the span, commonest first. Their counts are since they were first seen.
	Errors []ErrorKind `json:"errors"`
}

// Summary is the activity of a span of time, with its shares from 0 to 1.
type Summary struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Activity
	// RefusalRate is of starts, and FailureRate of the jobs that succeeded or failed.
	RefusalRate float64 `json:"refusal_rate"`
	FailureRate float64 `json:"failure_rate"`
	PeakBacklog int64   `json:"peak_backlog"`
}

// PastChange is a change, with its subject's figures since the change before it and until the next.
type PastChange struct {
	SettingsChange
	Before Summary `json:"before"`
	After  Summary `json:"after"`
}

// Advice is something to do, and the evidence for it.
type Advice struct {
	Code AdviceCode `json:"code"`
	// Severity is warning when work is failing or stuck, and otherwise hint.
	Severity string `json:"severity"`
	// One of Queue and Hook names the subject.
	Queue string `json:"queue,omitempty"`
	Hook  string `json:"hook,omitempty"`
	// Text is in English. Code, Figures and Values are enough to say it in another language.
	Text    string             `json:"text"`
	Figures map[string]float64 `json:"figures"`
	Values  map[string]string  `json:"values,omitempty"`
	// Settings, where there are any, can be given to SetQueue as they are.
	Settings map[gate.Setting]string `json:"settings,omitempty"`
}

// AdviceCode names a kind of advice, for good.
type AdviceCode string

// The kinds of advice, each with its figures; values; settings. Shares run from 0 to 1.
const (
	// AdviceSlowDown: refusal_rate, refusals, starts, accepted_per_second; ; min_delay.
	AdviceSlowDown AdviceCode = "slow_down"
	// AdviceTurnOnAdaptive: refusal_rate, refusals, starts; ; adaptive.
	AdviceTurnOnAdaptive AdviceCode = "turn_on_adaptive"
	// AdviceRaiseConcurrency: minutes, concurrency, backlog; ; concurrency.
	AdviceRaiseConcurrency AdviceCode = "raise_concurrency"
	// AdviceRaisePace: minutes, limit_per_second, backlog, drain_seconds.
	AdviceRaisePace AdviceCode = "raise_pace"
	// AdviceBacklogGrowing: minutes, backlog_before, backlog, ended.
	AdviceBacklogGrowing AdviceCode = "backlog_growing"
	// AdviceStillPaused: paused_seconds, backlog; by.
	AdviceStillPaused AdviceCode = "still_paused"
	// AdviceKeepOverride: age_seconds; setting, value, file.
	AdviceKeepOverride AdviceCode = "keep_override"
	// AdviceMendFailures: failure_rate, failed, jobs; kind (which may be absent).
	AdviceMendFailures AdviceCode = "mend_failures"
	// AdviceRetryMore: exhausted, recovered, attempts, suggested_attempts.
	AdviceRetryMore AdviceCode = "retry_more"
	// AdviceRaiseTimeout: timeouts, starts, p95_seconds; timeout, suggested_timeout.
	AdviceRaiseTimeout AdviceCode = "raise_timeout"
	// AdviceLowerTimeout: timeouts, starts, max_seconds; timeout, suggested_timeout.
	AdviceLowerTimeout AdviceCode = "lower_timeout"
	// AdviceScheduleOverruns: overruns, runs, longest_seconds.
	AdviceScheduleOverruns AdviceCode = "schedule_overruns"
)
