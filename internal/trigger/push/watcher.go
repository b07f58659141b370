package push

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/store"
)

// sweepEvery bounds, twice over, how long a request waits when the node that took it dies.
const sweepEvery = 10 * time.Second

// Watcher looks at repos: once at the start, on each poll, and when asked. Every
// repo has a goroutine of its own, so none can hold up another.
type Watcher struct {
	engine  *engine.Engine
	logger  *slog.Logger
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	watches map[string]*watch
}

// NewWatcher starts a watcher of no repos. It runs until Close.
func NewWatcher(e *engine.Engine, logger *slog.Logger) *Watcher {
	w := &Watcher{engine: e, logger: logger, watches: map[string]*watch{}}
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.running.Go(w.sweep)
	return w
}

// Close abandons the looks under way, which the next start repeats.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.stop()
	w.mu.Unlock()
	w.running.Wait()
}

// Watch replaces the repos that are watched. It looks at once at those that are
// new, or whose settings have changed.
func (w *Watcher) Watch(targets []Target) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return
	}
	dropped := w.watches
	w.watches = make(map[string]*watch, len(targets))
	for _, target := range targets {
		current := dropped[target.key()]
		delete(dropped, target.key())
		if current == nil {
			current = w.start(target)
		} else if *current.target.Swap(&target).Repo != *target.Repo {
			current.ask()
		}
		w.watches[target.key()] = current
	}
	for _, gone := range dropped {
		gone.stop()
	}
}

// AwaitFirstLooks returns when every repo has had a look, or ctx ends. A push
// that comes before a repo's first sight starts nothing.
func (w *Watcher) AwaitFirstLooks(ctx context.Context) {
	w.mu.Lock()
	watches := w.watches
	w.mu.Unlock()
	for _, current := range watches {
		select {
		case <-current.sighted:
		case <-ctx.Done():
		}
	}
}

// Ask has a repo looked at soon, and returns once the request is on disk.
func (w *Watcher) Ask(ctx context.Context, project, repo string) error {
	key := store.Qualify(project, repo)
	defer w.nudge(key)
	return w.engine.Do(ctx, func(tx *engine.Tx) error {
		tx.AskLook(key)
		return nil
	})
}

func (w *Watcher) nudge(key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if current := w.watches[key]; current != nil {
		current.ask()
	}
}

// sweep takes up the requests that another node accepted and did not answer.
func (w *Watcher) sweep() {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-w.ctx.Done():
			return
		case now := <-ticker.C:
			// A store that is away is reported by the engine, and asked again.
			owed, _ := w.engine.Store().Get(w.ctx, func(v *store.View) []string { return v.ReposOwedALook(now.Add(-sweepEvery)) })
			for _, key := range owed {
				w.nudge(key)
			}
		}
	}
}
