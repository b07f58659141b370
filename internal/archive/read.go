package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// listedBytes bounds each input, checkpoint and result in a list.
const listedBytes = 4 << 10

func between(k kind, project string, since, until time.Time) scope {
	s := scope{kind: k, project: project, before: math.MaxInt64}
	if since.Unix() > 0 {
		s.from = int64(since.Sub(time.Unix(0, 0))) // Sub saturates where UnixNano would overflow.
	}
	if !until.IsZero() {
		s.before = int64(until.Sub(time.Unix(0, 0)))
	}
	return s
}

func only(k kind, id int64) scope { return scope{kind: k, from: id, before: id + 1} }

func scopeOf(f job.Filter) scope {
	s := between(jobs, f.Project, f.Since, f.Until)
	// No job is older than its batch.
	if s.from = max(s.from, int64(f.Batch)); len(f.IDs) > 0 {
		s.from, s.before = max(s.from, int64(slices.Min(f.IDs))), min(s.before, int64(slices.Max(f.IDs))+1)
	}
	return s
}

func (s scope) holds(id int64, project string) bool {
	return id >= s.from && id < s.before && (s.project == "" || s.project == project)
}

// matches checks the parts of a filter that its scope does not.
func matches(f job.Filter, j *job.Job) bool {
	return (len(f.IDs) == 0 || slices.Contains(f.IDs, j.ID)) && (len(f.States) == 0 || slices.Contains(f.States, j.State)) &&
		(f.Hook == "" || f.Hook == j.Hook) && (f.Trigger == "" || f.Trigger == j.Trigger) &&
		(f.Batch == 0 || f.Batch == j.Batch) && (!f.Partial || j.Partial)
}

// newest lists the newest records within a scope, each once. take gives a record's
// id and project, and whether it is wanted; it may change the record.
func (a Archive) newest[T any](ctx context.Context, s scope, limit int, take func(*T, file) (int64, string, bool)) ([]T, error) {
	files, err := a.files(ctx, s)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(b.last, a.last) })
	found := map[int64]*T{}
	var ids []int64
	for _, f := range files {
		if len(ids) == limit && f.last <= ids[limit-1] {
			break
		}
		err := a.scan(f, func(record *T, _ []byte) error {
			if id, project, wanted := take(record, f); wanted && s.holds(id, project) {
				found[id] = record
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		ids = slices.SortedFunc(maps.Keys(found), func(a, b int64) int { return cmp.Compare(b, a) })
		for ; len(ids) > limit; ids = ids[:len(ids)-1] {
			delete(found, ids[len(ids)-1])
		}
	}
	records := make([]T, len(ids))
	for i, id := range ids {
		records[i] = *found[id]
	}
	return records, nil
}

func first[T any](records []T, err error) (*T, error) {
	if len(records) == 0 {
		return nil, err
	}
	return &records[0], err
}

// Job returns the record of a job, or nil.
func (a Archive) Job(ctx context.Context, id job.ID) (*Job, error) {
	return first(a.newest(ctx, only(jobs, int64(id)), 1, func(j *Job, f file) (int64, string, bool) {
		j.ArchivedIn = f.name()
		return int64(j.ID), j.Project, true
	}))
}

// Batch returns a batch, or nil.
func (a Archive) Batch(ctx context.Context, id job.BatchID) (*job.Batch, error) {
	return first(a.newest(ctx, only(batches, int64(id)), 1, func(b *job.Batch, f file) (int64, string, bool) {
		b.ArchivedIn = f.name()
		return int64(b.ID), b.Project, true
	}))
}

// Jobs lists the newest jobs that match a filter, without their large values.
func (a Archive) Jobs(ctx context.Context, filter job.Filter, limit int) ([]job.Job, error) {
	return a.newest(ctx, scopeOf(filter), limit, func(j *job.Job, f file) (int64, string, bool) {
		for _, value := range []*json.RawMessage{&j.Input, &j.Checkpoint, &j.Result} {
			if len(*value) > listedBytes {
				*value = nil
			}
		}
		j.ArchivedIn = f.name()
		return int64(j.ID), j.Project, matches(filter, j)
	})
}

// Audit lists the newest entries that match a filter.
func (a Archive) Audit(ctx context.Context, filter service.AuditFilter, limit int) ([]service.AuditEntry, error) {
	s := between(audit, filter.Project, filter.Since, filter.Until)
	return a.newest(ctx, s, limit, func(e *service.AuditEntry, _ file) (int64, string, bool) { return e.At.UnixNano(), e.Project, true })
}

// Export writes the record of each job that matches a filter, one a line, file by file from the oldest.
func (a Archive) Export(ctx context.Context, filter job.Filter, to io.Writer) error {
	s := scopeOf(filter)
	files, err := a.files(ctx, s)
	// A store that was restored from a backup archives some jobs a second time.
	seen := map[job.ID]bool{}
	for i := 0; i < len(files) && err == nil; i++ {
		maps.DeleteFunc(seen, func(id job.ID, _ bool) bool { return int64(id) < files[i].first })
		err = a.scan(files[i], func(j *job.Job, line []byte) error {
			if seen[j.ID] || !s.holds(int64(j.ID), j.Project) || !matches(filter, j) {
				return ctx.Err()
			}
			seen[j.ID] = true
			_, err := to.Write(line)
			return err
		})
	}
	return err
}

// Artifact opens one of the artifacts that a job's record lists.
func (a Archive) Artifact(owner *Job, name string) (io.ReadCloser, error) {
	f, _ := parseName(owner.ArchivedIn)
	opened, err := a.open(f)
	if opened == nil {
		return nil, cmp.Or(err, unreadable(f, errors.New("it has gone")))
	}
	// Open would clean the name, and take a backslash in it for a slash.
	for _, entry := range opened.File {
		if entry.Name != artifactEntry(owner.ID, name) {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return nil, errors.Join(unreadable(f, err), opened.Close())
		}
		return struct {
			io.Reader
			io.Closer
		}{content, opened}, nil
	}
	return nil, errors.Join(unreadable(f, errors.New("it lacks the artifact")), opened.Close())
}
