package figures

import (
	"maps"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

// Span is a stretch of time, cut into steps of one resolution. From begins a step.
type Span struct {
	From, To time.Time
	Step     time.Duration
}

// ParseSpan reads a length as users type it, and cuts that much time before
// until, or before now, into the finest steps that are few enough and still kept.
func ParseSpan(last string, until, now time.Time) (Span, error) {
	length, err := units.ParseDuration(last)
	if err == nil && (length < time.Second || length > longestKept) {
		err = problem.New(problem.Invalid, "figures span from 1s to %s, and %q is outside that", units.FormatDuration(longestKept), last)
	}
	if err != nil {
		return Span{}, problem.InField("last", err)
	}
	if until.IsZero() || until.After(now) {
		until = now
	}
	from := until.Add(-length).UTC()
	var span Span
	for _, r := range resolutions() {
		span = Span{From: from.Truncate(r.step), To: until.UTC(), Step: r.step}
		if span.To.Sub(span.From) < service.MaxPoints*r.step && now.Sub(from) <= r.kept {
			break
		}
	}
	return span, nil
}

// Cells returns one cell for each step, those in which nothing happened too.
func (s Span) Cells(v *store.View, series Series) (cells []store.Cell) {
	stored := v.Cells(series.key(), s.Step, s.From, s.To.Add(1))
	cell := lastCell(v, series.key(), s.Step, s.From)
	for start := s.From; !start.After(s.To); start = start.Add(s.Step) {
		if cell = successor(cell, start); len(stored) > 0 && stored[0].Start.Equal(start) {
			cell, stored = stored[0], stored[1:]
		}
		cells = append(cells, cell)
	}
	return cells
}

// Minutes returns the whole minutes between two times, the last MaxPoints at most.
func Minutes(v *store.View, series Series, from, to time.Time) []store.Cell {
	span := Span{From: from.Add(time.Minute - 1).Truncate(time.Minute), To: to.Add(-time.Minute), Step: time.Minute}
	if first := to.Add(-service.MaxPoints * time.Minute).Truncate(time.Minute); first.After(span.From) {
		span.From = first
	}
	return span.Cells(v, series)
}

// Chart returns a series over the span, as users see it.
func (s Span) Chart(v *store.View, series Series, withPoints bool) service.Series {
	cells := s.Cells(v, series)
	chart := service.Series{Total: describe(new(Sum(cells))), Points: []service.Point{}, Changes: []service.SettingsChange{}}
	chart.Project, chart.Name = store.Unqualify(series.Name)
	if !withPoints {
		cells = nil
	}
	for _, cell := range cells {
		chart.Points = append(chart.Points, service.Point{
			At: cell.Start, Activity: describe(&cell.Activity), Backlog: cell.PeakQueued, Running: cell.PeakRunning,
			Concurrency: cell.Level.Concurrency, LimitPerSecond: cell.Level.Limit, LearnedPerSecond: cell.Level.Learned,
		})
	}
	for _, cell := range v.Cells(series.key(), era, s.From, store.Never()) {
		if cell.Change != nil && !cell.Change.At.After(s.To) {
			chart.Changes = append(chart.Changes, describeChange(cell.Change))
		}
	}
	return chart
}

// Declared lists the series of the queues, then the hooks, that are declared now.
func Declared(v *store.View) (all []Series) {
	for _, q := range v.Queues() {
		if !q.Retired {
			all = append(all, Series{Queue, q.Name})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Hooks())) {
		all = append(all, Series{Hook, name})
	}
	return all
}

// Eras are what a series did from each change of its settings to the next,
// newest first. All but the oldest begin with a change.
type Eras []store.Cell

// ErasOf reads the eras of a series.
func ErasOf(v *store.View, series Series) Eras {
	return v.LastCells(series.key(), era, store.Never(), keptEras+1)
}

// History lists the changes, each with the figures before and after it. Those
// made together share their figures.
func (e Eras) History(now time.Time) (changes []service.PastChange) {
	for end := now; len(e) > 1; {
		together := 1
		for together+1 < len(e) && e[together].Change.At.Equal(e[0].Change.At) {
			together++
		}
		before, after := e[together], e[0]
		for _, cell := range e[:together] {
			changes = append(changes, service.PastChange{
				SettingsChange: describeChange(cell.Change),
				Before:         Summarise(&before.Activity, before.Start, after.Start),
				After:          Summarise(&after.Activity, after.Start, end),
			})
		}
		e, end = e[together:], after.Start
	}
	return changes
}

func describeChange(e *store.AuditEntry) service.SettingsChange {
	return service.SettingsChange{Change: service.Change(e.Change), Action: e.Action, Subject: e.Subject, Detail: e.Detail}
}
