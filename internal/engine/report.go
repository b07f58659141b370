package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	maxCountNames   = 100
	maxNameBytes    = 100
	maxMessageBytes = 500
	maxSpawnBytes   = 64 << 20
)

var errAttemptOver = errors.New("the attempt has ended")

// report is what an action has said of its attempt. Where both are held, its
// mutex is taken after Engine.mu.
type report struct {
	mu sync.Mutex
	// memo is nil until the action says anything that belongs in it.
	memo       *store.Memo
	log        logBuffer
	spent      *int64
	quotas     []gate.Quota
	spawns     []draft
	spawnBytes int
	artifacts  map[string]int64
	// news is set when memo has changed, and listed while the writer knows to collect.
	news, listed, closed bool
}

// note is a part of an attempt's report, on its way to the store.
type note struct {
	attempt *attempt
	log     []byte
	memo    *store.Memo
	doubt
}

// tell changes the report, and has the writer collect it soon.
func (a *attempt) tell(change func(r *report)) {
	r := &a.report
	r.mu.Lock()
	if r.closed {
		r.mu.Unlock()
		return
	}
	change(r)
	listed := r.listed
	r.listed = true
	r.mu.Unlock()
	if e := a.lock.engine; !listed {
		e.mu.Lock()
		if e.reporters = append(e.reporters, a); len(e.reporters) == 1 {
			e.nudge()
		}
		e.mu.Unlock()
	}
}

func (a *attempt) remember(change func(memo *store.Memo)) {
	a.tell(func(r *report) {
		if r.memo == nil {
			r.memo = copyMemo(a.record.Remembered())
		}
		change(r.memo)
		r.news = true
	})
}

func copyMemo(memo store.Memo) *store.Memo {
	memo.Counts = maps.Clone(memo.Counts)
	return &memo
}

// Progress implements job.Attempt.
func (a *attempt) Progress(p job.Progress) {
	p = job.Progress{Percent: min(max(p.Percent, 0), 100), Step: clip(p.Step, maxNameBytes), Message: clip(p.Message, maxMessageBytes)}
	a.remember(func(memo *store.Memo) { memo.Progress = p })
}

// Count implements job.Attempt.
func (a *attempt) Count(name string, n int64) {
	a.remember(func(memo *store.Memo) {
		memo.Counts = addCounts(memo.Counts, job.Counts{clip(name, maxNameBytes): n})
	})
}

// addCounts gathers the names past the limit under one.
func addCounts(total, more job.Counts) job.Counts {
	for name, n := range more {
		if _, known := total[name]; !known && len(total) >= maxCountNames {
			name = "other"
		}
		total = total.Plus(job.Counts{name: n})
	}
	return total
}

// Spent implements job.Attempt.
func (a *attempt) Spent(cost int64) {
	a.report.mu.Lock()
	defer a.report.mu.Unlock()
	a.report.spent = new(min(max(cost, 0), maxCost))
}

// Observe implements job.Attempt.
func (a *attempt) Observe(quotas []gate.Quota) {
	a.report.mu.Lock()
	defer a.report.mu.Unlock()
	a.report.quotas = quotas
}

// Checkpoint implements job.Attempt.
func (a *attempt) Checkpoint(state json.RawMessage) error {
	if len(state) > job.MaxCheckpointBytes || !json.Valid(state) {
		return fmt.Errorf("a checkpoint is JSON of at most %d MiB", job.MaxCheckpointBytes>>20)
	}
	a.remember(func(memo *store.Memo) { memo.Checkpoint, memo.Kept = state, maps.Clone(memo.Counts) })
	// As a note, it keeps its order among the others, and outlasts a failed tick.
	e := a.lock.engine
	e.mu.Lock()
	a.collect()
	e.mu.Unlock()
	return a.whileOwned(func(*Tx) {})
}

// whileOwned stores something for an attempt, unless its job has moved on.
func (a *attempt) whileOwned(work func(*Tx)) error {
	e := a.lock.engine
	return e.Do(context.Background(), func(tx *Tx) error {
		if !tx.Runs(e.node, a.record.ID, a.record.Attempts) {
			return errAttemptOver
		}
		work(tx)
		return nil
	})
}

// Spawn implements job.Attempt.
func (a *attempt) Spawn(spec job.Spec) error {
	d, err := newDraft(a.lane.Project, spec)
	if err != nil {
		return err
	}
	r := &a.report
	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.spawnBytes += len(spec.Input); {
	case r.closed:
		return errAttemptOver
	case len(r.spawns) == job.MaxSpawns || r.spawnBytes > maxSpawnBytes:
		return fmt.Errorf("an attempt spawns at most %d jobs, with %d MiB of input", job.MaxSpawns, maxSpawnBytes>>20)
	}
	r.spawns = append(r.spawns, d)
	return nil
}

// close puts the report into the attempt's ending and reply, and returns the rest of its log.
func (r *report) close(end *ending, reply *gate.Reply) (log []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed, r.news = true, false
	if r.memo != nil {
		end.record.Memo = r.memo
	}
	end.spawns = r.spawns
	reply.Quotas, reply.Spent = r.quotas, end.record.Cost
	if r.spent != nil {
		reply.Spent = *r.spent
	}
	return r.log.rest()
}

// collect moves an attempt's news to the inbox. The caller holds Engine.mu.
func (a *attempt) collect() {
	r := &a.report
	r.mu.Lock()
	defer r.mu.Unlock()
	n := note{attempt: a, log: r.log.take()}
	if r.news {
		n.memo = copyMemo(*r.memo)
	}
	r.news, r.listed = false, false
	if in := &a.lock.engine.inbox; n.log != nil || n.memo != nil {
		in.notes = append(in.notes, n)
	}
}

// collectReports gathers news a few times a second, and not while the store is failing.
func (e *Engine) collectReports() {
	now := e.store.Now()
	if now.Sub(e.writer.reportedAt) < reportInterval {
		return
	}
	e.writer.reportedAt = now
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.failure == nil {
		for _, a := range e.reporters {
			a.collect()
		}
		e.reporters = nil
	}
}

func (tx *Tx) saveReports() {
	for _, n := range tx.in.notes {
		if !tx.owns(n.attempt) || tx.has(n.doubt) {
			continue
		}
		if n.log != nil {
			tx.AppendLog(n.attempt.record.ID, n.log)
		}
		if n.memo != nil {
			tx.SaveMemo(n.attempt.record.ID, n.memo)
		}
	}
	for _, a := range tx.in.gaps {
		if tx.owns(a) {
			tx.OpenGap(a.record.ID, a.record.Line, a.began)
			tx.touch(a.lock.queue)
		}
	}
}
