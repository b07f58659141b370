package schedule

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// A timer does not see the wall clock jump, or the machine sleep, so none is longer than longestNap.
	longestNap = time.Second
	// shortestNap keeps a busy engine from prompting a look after each of its ticks.
	shortestNap = 20 * time.Millisecond
	// A gap of absence between two looks means that the server was as good as down.
	absence = time.Minute
	// grace is how long before a server's start a date may be, and not be missed:
	// another server may have been about to fire it.
	grace = time.Second
	// perTick bounds the schedules that one transaction fires.
	perTick = 250
)

// Options configure a scheduler. The zero value is valid.
type Options struct {
	// Now is the wall clock, as the Observer has it.
	Now    func() time.Time
	Logger *slog.Logger
}

// Scheduler implements service.Schedules in any process, and fires them in one that serves.
type Scheduler struct {
	engine  *engine.Engine
	catalog local.Catalog
	clock   func() time.Time
	logger  *slog.Logger
	// projects are those declared here. Only the engine's writer replaces them.
	projects atomic.Pointer[map[string]project]
}

// New returns the scheduler of an engine that has an Observer.
func New(e *engine.Engine, catalog local.Catalog, options Options) *Scheduler {
	sc := &Scheduler{engine: e, catalog: catalog, clock: options.Now, logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	if sc.clock == nil {
		sc.clock = time.Now
	}
	sc.projects.Store(&map[string]project{})
	return sc
}

// now has no monotonic reading, which would hide a jump from Sub and After.
func (sc *Scheduler) now() time.Time { return sc.clock().UTC().Round(0) }

func (sc *Scheduler) project(name string) project { return (*sc.projects.Load())[name] }

func (sc *Scheduler) load(tx *engine.Tx, project, hook string) *schedule {
	return &schedule{tx.Schedule(project, hook), tx, sc.now()}
}

// server is one call of Fire.
type server struct {
	*Scheduler
	// This server has been looking since watchedSince, most recently at lookedAt.
	watchedSince, lookedAt time.Time
	// reading holds the qualified names of the repos that readers are at.
	reading sync.Map
	readers sync.WaitGroup
}

// Fire runs the schedules of the projects declared here, until ctx ends.
func (sc *Scheduler) Fire(ctx context.Context) {
	sv := &server{Scheduler: sc}
	defer sv.readers.Wait()
	for ctx.Err() == nil {
		changed := sc.engine.Changed()
		nap, err := sv.look(ctx)
		if err != nil {
			// The engine reports a store that fails.
			nap, changed = longestNap, nil
		}
		if sleep(ctx, min(nap, shortestNap), nil); nap > shortestNap {
			sleep(ctx, nap-shortestNap, changed)
		}
	}
}

func sleep(ctx context.Context, d time.Duration, interrupt <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-interrupt:
	case <-ctx.Done():
	}
}

// look does what is due, and returns how long to wait for the next look.
func (sv *server) look(ctx context.Context) (nap time.Duration, err error) {
	now, next := sv.now(), sv.now().Add(longestNap)
	var awake []string
	err = sv.engine.Store().Read(ctx, func(v *store.View) error {
		for project := range *sv.projects.Load() {
			wake := v.FirstWake(project)
			if !wake.IsZero() && wake.Before(next) {
				next = wake
			}
			if !wake.IsZero() && !wake.After(now) {
				awake = append(awake, project)
			}
			for _, repo := range v.ReposToRead(project, now) {
				sv.startReader(ctx, project, repo)
			}
		}
		return nil
	})
	if err == nil && len(awake) > 0 {
		err = sv.engine.Do(ctx, func(tx *engine.Tx) error {
			sv.fire(tx, awake)
			return nil
		})
	} else if err == nil {
		sv.watch(now)
	}
	return next.Sub(sv.now()), err
}

// watch notes that the server is looking.
func (sv *server) watch(now time.Time) {
	if now.Sub(sv.lookedAt).Abs() > absence {
		sv.watchedSince = now.Add(-grace)
	}
	sv.lookedAt = now
}

func (sv *server) fire(tx *engine.Tx, projects []string) {
	now, room := sv.now(), perTick
	sv.watch(now)
	for _, project := range projects {
		for _, row := range tx.SchedulesAwake(project, now, room) {
			s := schedule{row, tx, now}
			s.advance(sv.watchedSince)
			s.save()
			room--
		}
	}
}

// startReader gives a repo one reader, so that a slow repo holds up only its own schedules.
func (sv *server) startReader(ctx context.Context, project, repo string) {
	name := store.Qualify(project, repo)
	if _, busy := sv.reading.LoadOrStore(name, true); busy {
		return
	}
	sv.readers.Go(func() {
		defer sv.reading.Delete(name)
		waiting, err := sv.engine.Store().Get(ctx, func(v *store.View) []store.Schedule {
			return v.SchedulesToRead(project, repo, sv.now())
		})
		for i := 0; i < len(waiting) && err == nil; i++ {
			err = sv.read(ctx, &waiting[i])
		}
		if err != nil && ctx.Err() == nil {
			sv.logger.Warn("a scheduled run could not be stored, and will be tried again", "repo", name, "error", err)
			sleep(ctx, firstRetry, nil)
		}
	})
}
