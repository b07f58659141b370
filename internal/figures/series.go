// Package figures keeps what each queue and hook has done over time, in a
// bounded space and without ever reading a job.
//
// A Recorder adds up what its engine reports, and adds that to the store once a
// second, so the store holds the sum over all nodes. Each sum goes into one cell
// of each resolution, and into the era that the last change of settings began.
package figures

import (
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

// Series names the figures of one queue or hook.
type Series struct {
	Kind Kind
	// Name is qualified.
	Name string
}

// Kind is what a series is about.
type Kind string

// The kinds of series.
const (
	Queue Kind = "queue"
	Hook  Kind = "hook"
)

func (s Series) key() string { return string(s.Kind) + ":" + s.Name }

func seriesOf(key string) Series {
	kind, name, _ := strings.Cut(key, ":")
	return Series{Kind(kind), name}
}

// subjectOf returns the series that a change is about, if it is one of settings.
func subjectOf(change store.AuditEntry) (series Series, found bool) {
	noun, _, _ := strings.Cut(change.Action, ".")
	kind, found := map[string]Kind{"queue": Queue, "hook": Hook, "schedule": Hook}[noun]
	return Series{kind, store.Qualify(change.Project, change.Subject)}, found
}

// resolution is a length of cell, and how long such cells are kept.
type resolution struct{ step, kept time.Duration }

const (
	finestStep  = 2 * time.Second
	longestKept = 400 * units.Day
	// era stands for a step, in the cells that last from one change to the next.
	era time.Duration = 0
	// keptEras bounds the history of a series.
	keptEras = 50
)

func resolutions() []resolution {
	return []resolution{
		{finestStep, time.Hour},
		{time.Minute, units.Day},
		{10 * time.Minute, units.Week},
		{time.Hour, 60 * units.Day},
		{units.Day, longestKept},
	}
}
