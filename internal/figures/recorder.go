package figures

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	saveInterval = time.Second
	// closeWait bounds the last save, should the store be away.
	closeWait = 5 * time.Second
)

// Recorder keeps the figures of one engine. Make it one of the engine's
// observers, Start it, and Close it after the engine and before the store. A
// crash loses its last second or two. The zero value is ready.
type Recorder struct {
	// These belong to the engine's writer. saving was handed to the transaction
	// savedIn, and is kept until one commits.
	counting tally
	saving   []tally
	savedIn  *store.Tx

	// unsaved is set while there is something to save.
	unsaved atomic.Bool
	store   *store.Store
	// sampledAt is the last write after which the stored levels were found right.
	sampledAt time.Time
	stop      context.CancelFunc
	running   sync.WaitGroup
}

// Observe implements engine.Observer.
func (r *Recorder) Observe(tx *engine.Tx, round *engine.Round) {
	tx.AfterCommit(func() {
		if r.counting == nil {
			r.counting = tally{}
		}
		if r.counting.count(round, tx.Now); len(r.counting) > 0 {
			r.unsaved.Store(true)
		}
	})
	for _, change := range round.Changes {
		if series, ofSettings := subjectOf(change); ofSettings {
			r.saveInTick(tx) // What came before the change belongs to the era that it ends.
			beginEra(tx.Tx, series, change)
		}
	}
}

// Start saves once a second from now on, unless nothing has changed.
func (r *Recorder) Start(e *engine.Engine) {
	var ctx context.Context
	ctx, r.stop = context.WithCancel(context.Background())
	r.store = e.Store()
	r.running.Go(func() {
		for ticks := time.Tick(saveInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if moved := r.sample(ctx); len(moved) > 0 || r.unsaved.Load() {
				// The engine reports a failure, and the next turn tries again.
				_ = e.Do(ctx, func(tx *engine.Tx) error {
					r.saveInTick(tx)
					saveLevels(tx.Tx, moved)
					return nil
				})
			}
		}
	})
}

// Close saves what is left.
func (r *Recorder) Close(ctx context.Context) error {
	r.stop()
	r.running.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
	defer cancel()
	moved := r.sample(ctx)
	if len(moved) == 0 && !r.unsaved.Load() {
		return nil
	}
	return r.store.Write(ctx, func(tx *store.Tx) error {
		r.save(tx)
		saveLevels(tx, moved)
		r.saved()
		return nil
	})
}

func (r *Recorder) saveInTick(tx *engine.Tx) {
	if r.savedIn != tx.Tx {
		r.save(tx.Tx)
		tx.AfterCommit(r.saved)
	}
}

func (r *Recorder) save(tx *store.Tx) {
	if len(r.counting) > 0 {
		r.saving, r.counting = append(r.saving, r.counting), nil
	}
	r.savedIn = tx
	for _, t := range r.saving {
		saveTally(tx, t)
	}
}

func (r *Recorder) saved() {
	r.saving, r.savedIn = nil, nil
	r.unsaved.Store(len(r.counting) > 0)
}

// sample returns the levels that differ from the stored ones, outside any tick.
func (r *Recorder) sample(ctx context.Context) (moved map[Series]store.Level) {
	err := r.store.Read(ctx, func(v *store.View) error {
		if written := v.Clock(); !written.Equal(r.sampledAt) {
			if moved = movedLevels(v, r.store.Now()); len(moved) == 0 && v.Err() == nil {
				r.sampledAt = written
			}
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return moved
}
