package local

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// Watch implements service.Watcher. A watcher that falls behind gets a new snapshot.
func (s *Service) Watch(ctx context.Context, request service.WatchRequest) iter.Seq2[*service.Update, error] {
	return func(yield func(*service.Update, error) bool) {
		var cursor time.Time
		var err error
		if request.Cursor != "" {
			cursor, err = parseCursor(request.Cursor)
		}
		if len(request.Jobs)+len(request.Batches) > service.MaxFollowed {
			err = problem.New(problem.TooLarge, "one watch follows at most %d jobs and batches", service.MaxFollowed)
		}
		for behind := true; behind && err == nil; {
			behind, err = s.follow(ctx, request, &cursor, func(update *service.Update) bool { return yield(update, nil) })
		}
		if err != nil && ctx.Err() == nil {
			yield(nil, err)
		}
	}
}

// follow sends a snapshot and then changes, moving the cursor along. It reports
// whether it stopped because the watcher fell behind.
func (s *Service) follow(ctx context.Context, request service.WatchRequest, cursor *time.Time, send func(*service.Update) bool) (bool, error) {
	joinedAt, err := s.store.Get(ctx, (*store.View).Clock)
	if err != nil {
		return false, err
	}
	w := s.hub.join(request, joinedAt)
	defer s.hub.leave(w)
	q := quest{snapshot: true, after: *cursor, followed: request.Jobs, followedBatches: request.Batches}
	first, err := s.store.Get(ctx, func(v *store.View) *survey { return q.survey(v, s.store.Now()) })
	if err != nil {
		return false, err
	}
	snapshot := first.update("snapshot", request)
	snapshot.Unknown = unknown(request, snapshot)
	if *cursor = first.at; !send(snapshot) {
		return false, nil
	}
	for {
		select {
		case next, open := <-w.changes:
			if !open {
				return true, nil
			}
			if next.at.Before(first.at) {
				continue
			}
			if *cursor = next.at; !send(next.update) {
				return false, nil
			}
		case <-ctx.Done():
			return false, nil
		case <-s.engine.Stopped():
			return false, problem.New(problem.Unavailable, "ecluse is shutting down")
		}
	}
}

// update is the part of a survey that a watcher asked for.
func (s *survey) update(kind string, request service.WatchRequest) *service.Update {
	update := &service.Update{
		Type: kind, Cursor: cursorOf(s.at), Jobs: []job.Job{}, Batches: []job.Batch{}, Truncated: s.truncated && !request.Only,
	}
	visible := func(project string) bool { return request.Project == "" || request.Project == project }
	for _, j := range s.jobs {
		general := s.general[int64(j.ID)] && (!request.Only || j.Attempts > 0 && slices.Contains(request.Batches, j.Batch))
		if visible(j.Project) && (general || slices.Contains(request.Jobs, j.ID)) {
			update.Jobs = append(update.Jobs, j)
		}
	}
	for _, b := range s.batches {
		if visible(b.Project) && (s.general[int64(b.ID)] && !request.Only || slices.Contains(request.Batches, b.ID)) {
			update.Batches = append(update.Batches, b)
		}
	}
	return update
}

func unknown(request service.WatchRequest, snapshot *service.Update) (ids []string) {
	for _, id := range request.Jobs {
		if !slices.ContainsFunc(snapshot.Jobs, func(j job.Job) bool { return j.ID == id }) {
			ids = append(ids, id.String())
		}
	}
	for _, id := range request.Batches {
		if !slices.ContainsFunc(snapshot.Batches, func(b job.Batch) bool { return b.ID == id }) {
			ids = append(ids, id.String())
		}
	}
	return ids
}
