package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/provider"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
	"github.com/ecluse/ecluse/retry"
)

// Why an attempt is stopped.
var (
	errCancelled = errors.New("cancelled")
	errTimeout   = errors.New("timed out")
	errShutdown  = errors.New("interrupted: ecluse was stopping")
	errCutOff    = errors.New("interrupted: the node lost touch with the database")
	errLost      = errors.New("the job was taken over by another node")
)

// attempt is one try of a job on this node, from its claim to its stored ending.
type attempt struct {
	ticket
	// record is the job as it was claimed.
	record store.Record
	lane   *store.LaneKey
	hook   *Hook
	// gapped is set when its key waits to hear of its start.
	gapped bool
	// lost and cancelled belong to the writer.
	lost, cancelled bool

	// Engine.mu guards these.
	ctx      context.Context
	cancel   context.CancelCauseFunc
	stopped  error
	finished bool
	ending   ending
	token    string
	loans    int
	deadline deadline

	begin  sync.Once
	began  time.Time
	report report
}

func (a *attempt) wanted() bool { return a.stopped == nil && a.lock.engine.phase == open }

// stop ends the attempt's context. The caller holds Engine.mu.
func (a *attempt) stop(cause error) {
	if a.stopped == nil {
		a.stopped = cause
	}
	if a.cancel != nil {
		a.cancel(a.stopped)
	}
}

func (a *attempt) handBack() {
	a.finished, a.ending = true, ending{record: a.record, unstarted: true}
	in := &a.lock.engine.inbox
	in.finished = append(in.finished, a)
}

func (a *attempt) launch() {
	e := a.lock.engine
	ctx, cancel := context.WithCancelCause(context.Background())
	e.mu.Lock()
	if a.ctx, a.cancel = ctx, cancel; a.stopped != nil {
		cancel(a.stopped)
	}
	a.deadline.start(a.hook.Timeout, func() { cancel(errTimeout) })
	e.mu.Unlock()

	// This stands if the action ends its goroutine without returning.
	result, err := json.RawMessage(nil), errNoReturn
	defer func() {
		if panicked := recover(); panicked != nil {
			fmt.Fprintf(a.Log(), "panic: %v\n\n%s", panicked, debug.Stack())
			err = &retry.Error{Verdict: retry.VerdictPermanent, Kind: "panic", Err: fmt.Errorf("panic: %v", panicked)}
		}
		cause := context.Cause(ctx)
		cancel(nil)
		a.finish(result, err, cause)
	}()
	result, err = a.hook.Action.Run(ctx, a)
}

var errNoReturn = errors.New("the action ended its goroutine without returning")

// Started implements job.Attempt.
func (a *attempt) Started() {
	a.begin.Do(func() {
		e := a.lock.engine
		// A start that was counted at its launch, and that no key waits on, concerns nobody else.
		if !a.startedAt.IsZero() && !a.gapped {
			a.began = e.store.Now()
			return
		}
		e.mu.Lock()
		a.lock.started(&a.ticket)
		if a.began = a.startedAt; a.gapped {
			a.began = e.store.Now()
			e.inbox.gaps = append(e.inbox.gaps, a)
			e.nudge()
		}
		e.mu.Unlock()
		// Waking the others takes a while, which must not shorten the next gap.
		a.lock.launched.Store(e.store.Now().UnixNano())
	})
}

// Event implements job.Attempt.
func (a *attempt) Event() job.Event {
	r := &a.record
	event := job.Event{
		Job: r.ID, Attempt: r.Attempts, Project: a.lane.Project, Hook: a.lane.Hook, Trigger: a.lane.Trigger,
		Input: r.Input, Checkpoint: r.Remembered().Checkpoint,
	}
	if r.Origin != nil {
		event.Origin = decodeOrigin(r.Origin)
	}
	return event
}

// decodeOrigin cannot fail on what newDraft encoded.
func decodeOrigin(data json.RawMessage) (origin job.Origin) {
	_ = json.Unmarshal(data, &origin)
	return origin
}

func (a *attempt) finish(result json.RawMessage, err, cause error) {
	a.Started()
	e := a.lock.engine
	end := ending{record: a.record, at: e.store.Now()}
	end.record.Started = a.began
	if err == nil {
		end.record.Result, err = checkResult(result)
	}
	end.failure = retry.Judge(err)
	switch {
	case err == nil || cause == nil:
	case errors.Is(cause, errTimeout):
		end.failure = &retry.Error{
			Verdict: retry.VerdictTransient, Kind: KindTimeout,
			Err: fmt.Errorf("timed out after %s", units.FormatDuration(a.hook.Timeout)),
		}
	default:
		end.interrupted = true
		end.failure = &retry.Error{Verdict: retry.VerdictTransient, Kind: "interrupted", Err: cause}
	}

	reply := provider.Reply(end.failure)
	if end.interrupted {
		reply = gate.Reply{}
	} else if end.failure != nil {
		reply.Backoff = a.hook.Retry.Backoff(a.record.Remembered().History.Failures)
	}
	log := a.report.close(&end, &reply)
	reply.Job, end.spent = int64(a.record.ID), reply.Spent

	e.mu.Lock()
	defer e.mu.Unlock()
	a.deadline.cancel()
	a.finished, a.ending = true, end
	a.revokeToken()
	if len(log) > 0 {
		e.inbox.notes = append(e.inbox.notes, note{attempt: a, log: log})
	}
	e.inbox.finished = append(e.inbox.finished, a)
	a.lock.ended(&a.ticket, &reply, end.at)
}

func checkResult(result json.RawMessage) (json.RawMessage, error) {
	switch {
	case len(result) == 0 || string(result) == "null":
		return nil, nil
	case len(result) > job.MaxResultBytes:
		return nil, fmt.Errorf("the result has %d bytes, over the limit of %d MiB: save it as an artifact",
			len(result), job.MaxResultBytes>>20)
	case !json.Valid(result):
		return nil, errors.New("the result is not JSON")
	default:
		return result, nil
	}
}
