// Package jobtest holds an in-memory job.Attempt, to test actions without an engine.
package jobtest

import (
	"encoding/json"
	"io"
	"maps"
	"sync"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
)

// Token is the token of every Attempt.
const Token = "job-token-0123456789"

// Record is what an action has told an Attempt.
type Record struct {
	Started     bool
	Log         string
	Progress    job.Progress
	Counts      job.Counts
	Cost        int64
	Quotas      []gate.Quota
	Checkpoints []string
	Spawns      []job.Spec
	Artifacts   map[string]string
}

// Attempt records what it is told.
type Attempt struct {
	// SpawnError, if set, refuses every spawn.
	SpawnError error

	event  job.Event
	mu     sync.Mutex
	log    []byte
	record Record
}

var _ job.Attempt = (*Attempt)(nil)

// New returns an attempt that hands out event.
func New(event job.Event) *Attempt { return &Attempt{event: event} }

// Record returns what has been told so far. The action may still be running.
func (a *Attempt) Record() Record {
	a.mu.Lock()
	defer a.mu.Unlock()
	record := a.record
	record.Log, record.Counts, record.Artifacts = string(a.log), maps.Clone(record.Counts), maps.Clone(record.Artifacts)
	return record
}

func (a *Attempt) note(change func(*Record)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.record)
}

func (a *Attempt) Event() job.Event        { return a.event }
func (a *Attempt) Token() string           { return Token }
func (a *Attempt) Log() io.Writer          { return logWriter{a} }
func (a *Attempt) Started()                { a.note(func(r *Record) { r.Started = true }) }
func (a *Attempt) Progress(p job.Progress) { a.note(func(r *Record) { r.Progress = p }) }
func (a *Attempt) Spent(cost int64)        { a.note(func(r *Record) { r.Cost = cost }) }

func (a *Attempt) Count(name string, n int64) {
	a.note(func(r *Record) { r.Counts = r.Counts.Plus(job.Counts{name: n}) })
}

func (a *Attempt) Observe(quotas []gate.Quota) {
	a.note(func(r *Record) { r.Quotas = append(r.Quotas, quotas...) })
}

func (a *Attempt) Checkpoint(state json.RawMessage) error {
	a.note(func(r *Record) { r.Checkpoints = append(r.Checkpoints, string(state)) })
	return nil
}

func (a *Attempt) Spawn(spec job.Spec) error {
	if a.SpawnError == nil {
		a.note(func(r *Record) { r.Spawns = append(r.Spawns, spec) })
	}
	return a.SpawnError
}

func (a *Attempt) SaveArtifact(name string, content io.Reader) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	a.note(func(r *Record) {
		if r.Artifacts == nil {
			r.Artifacts = map[string]string{}
		}
		r.Artifacts[name] = string(data)
	})
	return nil
}

type logWriter struct{ attempt *Attempt }

func (w logWriter) Write(p []byte) (int, error) {
	w.attempt.mu.Lock()
	defer w.attempt.mu.Unlock()
	w.attempt.log = append(w.attempt.log, p...)
	return len(p), nil
}
