package engine

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// Other processes' writes are looked for at one of these intervals.
	pollAlone     = 250 * time.Millisecond
	pollInCompany = 100 * time.Millisecond
	pollSharing   = 10 * time.Millisecond

	reportInterval = 100 * time.Millisecond
	beatInterval   = time.Second
	// quietAfter is how long a node may be silent before others stop giving it a turn.
	quietAfter    = 3 * beatInterval
	retryInterval = 100 * time.Millisecond
	// writeTimeout bounds a tick on a database across the network.
	writeTimeout = 10 * time.Second
)

var errNoAnswer = problem.New(problem.Unavailable, "the store is unavailable: the database gave no answer in %s", writeTimeout)

// writer is the state that only the writing goroutine touches.
type writer struct {
	presence
	// alarms say when to look at each queue next, should nothing else prompt it.
	alarms map[string]time.Time
	// tickTime is a moving average.
	tickTime time.Duration
	// connectedAt is when the present run of successful ticks began, or zero.
	connectedAt                  time.Time
	beatAt, polledAt, reportedAt time.Time
	// company is set when there are other nodes, and unfinished when a tick left work undone.
	company, unfinished bool
	fence               *time.Timer
	// hinted is set when another node has written since the last poll.
	hinted      bool
	differences map[difference]bool
}

func newWriter(profile store.Profile) writer {
	return writer{profile: profile, joined: profile.All, alarms: map[string]time.Time{}}
}

// horizon is how far ahead of its start a job is claimed, so that the commit
// and a late timer both fit into the wait.
func (w *writer) horizon() time.Duration { return 3*time.Millisecond + 3*w.tickTime }

// grantLife is how long a claim may be acted on without a further commit.
func (w *writer) grantLife() time.Duration { return max(quietAfter, 10*w.tickTime) }

func (e *Engine) write() {
	defer close(e.stopped)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		if !e.writer.unfinished {
			e.sleep(timer)
		}
		e.crew.giveWay()
		select {
		case <-e.wake:
		default:
		}
		e.collectReports()
		in, phase := e.takeInbox()
		if phase == closed {
			in.answer(errClosed())
			e.release()
			return
		}
		if err := e.tick(in, phase); err != nil {
			time.Sleep(retryInterval)
		}
	}
}

// sleep returns when there is a reason to tick.
func (e *Engine) sleep(timer *time.Timer) {
	w := &e.writer
	for {
		now := e.store.Now()
		reporting, granted, waiting := e.activity()
		due := store.Never()
		sooner := func(wanted bool, at time.Time) {
			if wanted && at.Before(due) {
				due = at
			}
		}
		for _, at := range w.alarms {
			sooner(true, at)
		}
		sooner(reporting, w.reportedAt.Add(reportInterval))
		sooner(w.company || granted || w.joined && e.store.Lease() > 0, w.beatAt.Add(beatInterval))
		poll := w.polledAt.Add(w.pollInterval(waiting))
		if !due.After(now) || !poll.After(now) && e.stale(now) {
			return
		}
		sooner(true, w.polledAt.Add(w.pollInterval(waiting)))
		timer.Reset(due.Sub(now))
		select {
		case <-e.wake:
			return
		case <-e.hinted:
			w.hinted = true
		case <-timer.C:
		}
	}
}

func (w *writer) pollInterval(waiting bool) time.Duration {
	switch {
	case w.hinted && (waiting || len(w.alarms) > 0):
		return 0
	case w.hinted:
		// Looking takes the writer's lock, from nodes that have work to do.
		return min(8*w.tickTime, pollInCompany)
	case !w.company:
		return pollAlone
	case waiting || len(w.alarms) > 0:
		return pollSharing
	default:
		return pollInCompany
	}
}

// activity reports whether attempts are under way, whether starts have been
// granted and not made, and whether anyone waits for an ending.
func (e *Engine) activity() (running, granted, waiting bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, l := range e.locks {
		granted = granted || len(l.granted) > 0
	}
	return len(e.reporters) > 0, granted, len(e.waiters) > 0
}

func (e *Engine) stale(now time.Time) bool {
	e.writer.polledAt, e.writer.hinted = now, false
	ctx, cancel := e.writeContext()
	defer cancel()
	stale, err := e.store.Stale(ctx)
	return stale || err != nil
}

func (e *Engine) writeContext() (context.Context, context.CancelFunc) {
	if e.store.Lease() == 0 {
		return context.Background(), func() {}
	}
	return context.WithTimeoutCause(context.Background(), writeTimeout, errNoAnswer)
}

// tick plays an inbox in one transaction. Nothing in memory changes unless that commits.
func (e *Engine) tick(in inbox, phase phase) error {
	w := &e.writer
	ctx, cancel := e.writeContext()
	defer cancel()
	began := time.Now()
	tx := &Tx{engine: e, in: in, draining: phase == draining, presence: w.presence}
	err := e.store.Write(ctx, func(stored *store.Tx) error {
		tx.Tx = stored
		tx.play()
		return nil
	})
	if err == nil {
		w.tickTime += (time.Since(began) - w.tickTime) / 8
		tx.apply()
	} else {
		w.connectedAt, w.unfinished = time.Time{}, true
		if tx.Tx != nil {
			in.doubt(tx.Now)
		}
	}
	e.noteHealth(in, err)
	in.answer(err)
	return err
}

func (e *Engine) noteHealth(in inbox, err error) {
	e.mu.Lock()
	failed := e.failure != nil
	e.failure = err
	if err != nil {
		e.putBack(in)
		e.refuseCalls(err)
		announce(&e.changed)
	}
	e.mu.Unlock()
	switch {
	case err != nil && !failed:
		e.options.Logger.Error("nothing is accepted or started until the store works again", "error", err)
	case err == nil && failed:
		e.options.Logger.Info("the store works again")
	}
}

// release lets go of all that waits on a closed engine.
func (e *Engine) release() {
	if e.writer.fence != nil {
		e.writer.fence.Stop()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.refuseCalls(errClosed())
}
