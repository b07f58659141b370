package ecluse

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/service"
)

// Calendar is when a hook runs by itself, in the words of a project file. It has
// one of Every, At and Cron.
type Calendar struct {
	// Every is an interval, such as "2 weeks". At is the time of a single run, such
	// as "2027-01-04 09:00". Cron is the five fields of a crontab line.
	Every, At, Cron string
	// Timezone is an IANA name. The default is UTC.
	Timezone string
	// Start is the first run, from which the later ones are counted.
	Start string
	// CountFrom is "start" (the default), or "finish" to count from the end of each run.
	CountFrom string
	// Missed is how many of the dates that passed while nothing was running get
	// their run: "once" (the default), "skip" or "all".
	Missed string
	// Overlap is for a date that finds the last run unfinished: "skip" (the
	// default), "queue" or "cancel".
	Overlap string
}

// Schedule runs the hook on a calendar, with no input. Each date fires once,
// across restarts and over all processes.
func Schedule(dates Calendar) HookOption {
	return func(h *hookOptions) { h.Schedule = new(calendar.Spec(dates)) }
}

// ScheduleStatus is the calendar in force for a hook.
type ScheduleStatus struct {
	Hook     string
	Calendar Calendar
	// Overridden is set when Calendar is not the one that the program declared.
	Overridden bool
	Paused     bool
	// NextAt is zero when it is paused, has no date left, or counts from the end of a run in hand.
	NextAt time.Time
}

// Schedules lists the project's schedules.
func (e *Engine) Schedules(ctx context.Context) (all []ScheduleStatus, _ error) {
	schedules, err := e.inner().Service().Schedules(ctx, e.inner().Project())
	for _, s := range schedules {
		all = append(all, ScheduleStatus{
			Hook: s.Hook, Calendar: Calendar(s.Spec), Overridden: s.Override != nil, Paused: s.Paused != nil, NextAt: s.NextAt,
		})
	}
	return all, err
}

// NextDates lists the coming dates of the hook's schedule, in its time zone.
func (h *Hook[In, Out]) NextDates(ctx context.Context, count int) ([]time.Time, error) {
	return h.engine.inner().Service().NextDates(ctx, service.DatesRequest{Hook: h.name, Count: count})
}

// SetSchedule overrides the hook's schedule, or gives it one, until it is reset or
// the program declares another. An empty field keeps its value, and "none" clears
// it. Like the other changes, it goes into the audit log with its reason.
func (h *Hook[In, Out]) SetSchedule(ctx context.Context, dates Calendar, reason string) error {
	_, err := h.engine.inner().Service().SetSchedule(ctx, service.ScheduleChange{Hook: h.name, Spec: service.ScheduleSpec(dates), Reason: reason})
	return err
}

// ResetSchedule drops the override.
func (h *Hook[In, Out]) ResetSchedule(ctx context.Context, reason string) error {
	_, err := h.engine.inner().Service().ResetSchedule(ctx, service.ScheduleChange{Hook: h.name, Reason: reason})
	return err
}

// PauseSchedule starts no more scheduled runs. One in hand goes on.
func (h *Hook[In, Out]) PauseSchedule(ctx context.Context, reason string) error {
	_, err := h.engine.inner().Service().PauseSchedule(ctx, service.ScheduleChange{Hook: h.name, Reason: reason})
	return err
}

// ResumeSchedule carries on from the next date. Those of the pause do not run.
func (h *Hook[In, Out]) ResumeSchedule(ctx context.Context, reason string) error {
	_, err := h.engine.inner().Service().ResumeSchedule(ctx, service.ScheduleChange{Hook: h.name, Reason: reason})
	return err
}
