package local

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// Reads begin close together, so that a short job is not outlasted by the wait for its news.
	firstInterval, updateInterval = 4 * time.Millisecond, 100 * time.Millisecond
	// backlog is how many changes a watcher may be behind before it needs a new snapshot.
	backlog = 8
)

// hub reads what has changed once for all watchers, whichever node changed it.
// It runs only while someone watches.
type hub struct {
	engine *engine.Engine
	joined chan struct{}

	mu       sync.Mutex
	watchers map[*watcher]bool
	stop     context.CancelFunc
}

type watcher struct {
	request service.WatchRequest
	// changes is closed when the watcher has fallen behind.
	changes chan change
}

type change struct {
	at     time.Time
	update *service.Update
}

func newHub(e *engine.Engine) *hub {
	return &hub{engine: e, joined: make(chan struct{}, 1), watchers: map[*watcher]bool{}}
}

// join starts a watcher on the changes after a time.
func (h *hub) join(request service.WatchRequest, after time.Time) *watcher {
	w := &watcher{request: request, changes: make(chan change, backlog)}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watchers[w] = true
	if h.stop == nil {
		var ctx context.Context
		ctx, h.stop = context.WithCancel(context.Background())
		go h.run(ctx, after)
	}
	select {
	case h.joined <- struct{}{}:
	default:
	}
	return w
}

func (h *hub) leave(w *watcher) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.watchers, w); len(h.watchers) == 0 && h.stop != nil {
		h.stop()
		h.stop = nil
	}
}

func (h *hub) run(ctx context.Context, after time.Time) {
	last := &survey{at: after}
	for interval, hurried := firstInterval, false; ; interval = min(2*interval, updateInterval) {
		changed, batchEnded, q := h.engine.Changed(), h.engine.BatchEnded(), h.quest(last)
		// A command that follows its batch should not outlast it, so every other pause may be cut short.
		if hurried || len(q.followedBatches) == 0 {
			batchEnded = nil
		}
		s := h.engine.Store()
		next, err := s.Get(context.WithoutCancel(ctx), func(v *store.View) *survey { return q.survey(v, s.Now()) })
		if err == nil {
			h.publish(ctx, next.since(last))
			last = next
		}
		select {
		case <-time.After(interval):
			hurried = false
		case <-batchEnded:
			hurried = true
		case <-ctx.Done():
			return
		}
		if err != nil {
			continue // While the store cannot be read there is no news, and none is lost.
		}
		select {
		case <-changed:
		case <-h.joined:
		case <-ctx.Done():
			return
		}
	}
}

func (h *hub) quest(last *survey) quest {
	q := quest{after: last.at}
	for _, j := range last.jobs {
		if j.State != job.Queued && !j.State.Ended() {
			q.recheck = append(q.recheck, j.ID)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for w := range h.watchers {
		q.followed, q.followedBatches = append(q.followed, w.request.Jobs...), append(q.followedBatches, w.request.Batches...)
	}
	slices.Sort(q.followed)
	slices.Sort(q.followedBatches)
	q.followed, q.followedBatches = slices.Compact(q.followed), slices.Compact(q.followedBatches)
	return q
}

func (h *hub) publish(ctx context.Context, news *survey) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	shared := map[string]*service.Update{}
	for w := range h.watchers {
		follows := w.request.Only || len(w.request.Jobs)+len(w.request.Batches) > 0
		update := shared[w.request.Project]
		if follows || update == nil {
			update = news.update("change", w.request)
		}
		if !follows {
			shared[w.request.Project] = update
		}
		if len(update.Jobs)+len(update.Batches) == 0 && !update.Truncated {
			continue
		}
		select {
		case w.changes <- change{news.at, update}:
		default:
			close(w.changes)
			delete(h.watchers, w)
		}
	}
}

// since returns the survey without what was the same in the last one.
func (s *survey) since(last *survey) *survey {
	news := *s
	news.jobs = differing(s.jobs, last.jobs, func(j job.Job) job.ID { return j.ID })
	news.batches = differing(s.batches, last.batches, func(b job.Batch) job.BatchID { return b.ID })
	return &news
}

func differing[T any, ID comparable](items, earlier []T, idOf func(T) ID) []T {
	was := make(map[ID]T, len(earlier))
	for _, item := range earlier {
		was[idOf(item)] = item
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return reflect.DeepEqual(item, was[idOf(item)]) })
}
