package service

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/job"
)

// Schedules shows and changes when hooks run by themselves.
type Schedules interface {
	// Schedules lists one project's schedules, or with an empty name every project's.
	Schedules(ctx context.Context, project string) ([]Schedule, error)
	// ScheduleRuns lists what became of a schedule's last dates, newest first.
	ScheduleRuns(ctx context.Context, project, hook string) ([]ScheduleRun, error)
	// NextDates lists the coming dates of a schedule, saved or not, in its time zone.
	NextDates(ctx context.Context, request DatesRequest) ([]time.Time, error)
	// SetSchedule overrides a hook's schedule, or gives it one.
	SetSchedule(ctx context.Context, change ScheduleChange) (Schedule, error)
	PauseSchedule(ctx context.Context, change ScheduleChange) (Schedule, error)
	// ResumeSchedule carries on from the next date. Those of the pause do not run.
	ResumeSchedule(ctx context.Context, change ScheduleChange) (Schedule, error)
	// ResetSchedule drops the override.
	ResetSchedule(ctx context.Context, change ScheduleChange) (Schedule, error)
}

// ScheduleSpec is a schedule as people write it. In a request it is laid over
// the one in force: a field that is empty keeps its value, and "none" clears it.
// An error in it names its field, such as "spec.every".
type ScheduleSpec calendar.Spec

// ScheduleChange names a hook and says why its schedule is being changed.
type ScheduleChange struct {
	Project string `json:"-"`
	Hook    string `json:"-"`
	// Spec is for SetSchedule.
	Spec   ScheduleSpec `json:"spec,omitzero"`
	Reason string       `json:"reason,omitempty"`
}

// The number of dates that NextDates gives.
const (
	DefaultDates = 5
	MaxDates     = 1000
)

// DatesRequest asks for a schedule's dates.
type DatesRequest struct {
	Project string `json:"-"`
	Hook    string `json:"-"`
	// Spec previews what SetSchedule would do with it.
	Spec ScheduleSpec `json:"spec,omitzero"`
	// From is a date as users type it, which all the dates follow. The default is now.
	From  string `json:"from,omitempty"`
	Count int    `json:"count,omitempty"`
}

// Schedule is the calendar in force for a hook, beside the file's.
type Schedule struct {
	Project string `json:"project"`
	Hook    string `json:"hook"`
	// State is waiting, running, paused, finished (no date is left) or none (after a reset).
	State string       `json:"state"`
	Spec  ScheduleSpec `json:"spec"`
	// File is nil when the file gives the hook no schedule.
	File     *ScheduleSpec    `json:"file,omitempty"`
	Override *Change          `json:"override,omitempty"`
	Paused   *Change          `json:"paused,omitempty"`
	Commits  *ScheduleCommits `json:"commits,omitempty"`
	// NextAt is zero when it is paused or finished, or counts from the end of a run in hand.
	NextAt time.Time `json:"next_at,omitzero"`
	// Owed counts the dates that have come and wait for their run.
	Owed int `json:"owed,omitempty"`
	// Error is why the commits of the run that is owed could not be read.
	Error string `json:"error,omitempty"`
	// Last is the latest run that started.
	Last *ScheduleRun `json:"last,omitempty"`
}

// ScheduleCommits is the branch that a schedule follows, and how far it has got.
type ScheduleCommits struct {
	Repo    string `json:"repo"`
	Branch  string `json:"branch,omitempty"`
	Chunk   int    `json:"chunk"`
	Covered string `json:"covered,omitempty"`
}

// ScheduleRun is a run, or a row of dates that were skipped for one reason.
type ScheduleRun struct {
	DueAt time.Time `json:"due_at"`
	// Until is the last date of a row of several.
	Until time.Time `json:"until,omitzero"`
	// Outcome is running, succeeded, failed, cancelled or skipped.
	Outcome      string      `json:"outcome"`
	Reason       string      `json:"reason,omitempty"`
	ReasonPhrase job.Phrase  `json:"reason_phrase,omitzero"`
	Batch        job.BatchID `json:"batch,omitzero"`
	StartedAt    time.Time   `json:"started_at,omitzero"`
	// Seconds is how long it took, with its waits and follow-ups.
	Seconds float64 `json:"seconds,omitempty"`
	// Overran is set when it had not ended by the next date.
	Overran bool `json:"overran,omitempty"`
}
