package push

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// A failed look is tried again after firstRetry, then twice as long each time,
// but never later than the repo's poll or lastRetry.
const firstRetry, lastRetry = 2 * time.Second, 5 * time.Minute

// watch is the loop of one repo.
type watch struct {
	target atomic.Pointer[Target]
	// asked holds one request: those that come during a look share the next.
	asked chan struct{}
	// sighted is closed when the first look has ended.
	sighted chan struct{}
	stop    context.CancelFunc
}

func (w *watch) ask() {
	select {
	case w.asked <- struct{}{}:
	default:
	}
}

func (w *Watcher) start(target Target) *watch {
	ctx, stop := context.WithCancel(w.ctx)
	current := &watch{asked: make(chan struct{}, 1), sighted: make(chan struct{}), stop: stop}
	current.target.Store(&target)
	w.running.Go(func() { w.loop(ctx, current) })
	return current
}

func (w *Watcher) loop(ctx context.Context, current *watch) {
	var retry time.Duration
	for first := true; ctx.Err() == nil; first = false {
		target := *current.target.Load()
		result, err := Look(ctx, w.engine, target)
		if first {
			close(current.sighted)
		}
		if ctx.Err() == nil {
			w.log(result, err, retry > 0)
		}
		if result.First && err == nil && len(plan.Hooks(target.Project, target.Repo.Name)) > 0 {
			// The first push should not wait for a whole clone. It fetches again if this fails.
			_, _ = target.Git.Sync(ctx)
		}

		wait := target.Repo.Poll
		switch {
		case err != nil:
			retry = min(max(2*retry, firstRetry), cmp.Or(wait, lastRetry), lastRetry)
			wait = retry
		case first && wait > 0:
			wait -= rand.N(wait) // spreads the repos over the interval
		default:
			retry = 0
		}
		current.pause(ctx, wait)
	}
}

// pause returns when a look is asked for, or after wait unless that is zero.
func (w *watch) pause(ctx context.Context, wait time.Duration) {
	var due <-chan time.Time
	if wait > 0 {
		due = time.After(wait)
	}
	select {
	case <-ctx.Done():
	case <-w.asked:
	case <-due:
	}
}

func (w *Watcher) log(result service.Look, err error, wasFailing bool) {
	logger := w.logger.With("project", result.Project, "repo", result.Repo)
	switch {
	case err != nil && !wasFailing:
		logger.Warn("cannot look at the repo", "error", err)
	case err != nil:
		logger.Debug("still cannot look at the repo", "error", err)
	case result.First:
		logger.Info("first sight of the repo: its refs are recorded, and later pushes start hooks")
	case result.Batch != nil:
		logger.Info("push", "batch", result.Batch.ID, "title", result.Batch.Title, "jobs", result.Batch.Total)
	case wasFailing:
		logger.Info("the repo can be read again")
	}
}
