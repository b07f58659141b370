package local

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/archive"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// pageBytes ends a page of jobs early once their inputs and results are this large.
const pageBytes = 16 << 20

func notFound(noun string, id fmt.Stringer) error {
	return problem.New(problem.NotFound, "there is no %s %s", noun, id)
}

func record(v *store.View, id job.ID, payload store.Payload) (*store.Record, error) {
	records := v.Records([]job.ID{id}, payload)
	if len(records) == 0 {
		return nil, notFound("job", id)
	}
	return &records[0], nil
}

// Job implements service.Reader.
func (s *Service) Job(ctx context.Context, id job.ID) (found job.Job, err error) {
	err = s.store.Read(ctx, func(v *store.View) error {
		r, err := record(v, id, store.WithPayload)
		if err == nil {
			found = explain(v, s.store.Now()).jobs([]store.Record{*r})[0]
		}
		return err
	})
	return s.orArchived(ctx, id, found, err, jobOf)
}

// Wait implements service.Reader.
func (s *Service) Wait(ctx context.Context, id job.ID) (found job.Job, err error) {
	err = s.engine.AwaitJob(ctx, id, func(v *store.View) (bool, error) {
		r, err := record(v, id, store.WithPayload)
		if err != nil || !r.State.Ended() {
			return false, err
		}
		found = v.Jobs([]store.Record{*r})[0]
		return true, nil
	})
	return s.orArchived(ctx, id, found, err, jobOf)
}

// Jobs implements service.Reader.
func (s *Service) Jobs(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Job], error) {
	if err := filter.Check(); err != nil {
		return service.List[job.Job]{}, err
	}
	cut := false
	list, err := paged(ctx, s.store, page, filter.Until, func(v *store.View, until time.Time, limit int) []job.Job {
		filter.Until = until
		var records []store.Record
		records, cut = v.RecordsWithin(v.Select(filter, limit), pageBytes)
		return explain(v, s.store.Now()).jobs(records)
	}, func(j job.Job) time.Time { return j.CreatedAt })
	if cut && err == nil {
		list.Next = cursorOf(list.Items[len(list.Items)-1].CreatedAt)
	}
	return list, err
}

// Batch implements service.Reader.
func (s *Service) Batch(ctx context.Context, id job.BatchID) (job.Batch, error) {
	found, err := s.store.Get(ctx, func(v *store.View) []job.Batch {
		return explain(v, s.store.Now()).batches(v.Batches([]job.BatchID{id}))
	})
	if err != nil {
		return job.Batch{}, err
	}
	if len(found) > 0 {
		return found[0], nil
	}
	archived, err := s.archive.Batch(ctx, id)
	if archived == nil {
		return job.Batch{}, cmp.Or(err, notFound("batch", id))
	}
	return *archived, nil
}

// Batches implements service.Reader.
func (s *Service) Batches(ctx context.Context, filter job.Filter, page service.Page) (service.List[job.Batch], error) {
	if err := filter.Check(); err != nil {
		return service.List[job.Batch]{}, err
	}
	return paged(ctx, s.store, page, filter.Until, func(v *store.View, until time.Time, limit int) []job.Batch {
		filter.Until = until
		return explain(v, s.store.Now()).batches(v.SelectBatches(filter, limit))
	}, func(b job.Batch) time.Time { return b.CreatedAt })
}

// Detail implements service.Reader.
func (s *Service) Detail(ctx context.Context, id job.ID) (detail service.Detail, err error) {
	err = s.store.Read(ctx, func(v *store.View) error {
		r, err := record(v, id, store.WithPayload)
		if err != nil {
			return err
		}
		detail.Job = explain(v, s.store.Now()).jobs([]store.Record{*r})[0]
		detail.Tries, detail.Artifacts = v.Tries(r), v.Artifacts(id)
		return r.DecodeOrigin(&detail.Origin)
	})
	return s.orArchived(ctx, id, detail, err, func(record *archive.Job) (service.Detail, error) { return record.Detail, nil })
}
