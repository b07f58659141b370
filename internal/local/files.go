package local

import (
	"context"
	"io"
	"slices"

	"github.com/ecluse/ecluse/internal/archive"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

const logPartBytes = 1 << 20

// Log implements service.Reader.
func (s *Service) Log(ctx context.Context, id job.ID, offset int64) (part service.LogPart, err error) {
	err = s.store.Read(ctx, func(v *store.View) error {
		r, err := record(v, id, store.WithoutPayload)
		if err == nil {
			part.Data, part.Complete = v.Log(id, max(offset, 0), logPartBytes)
			part.Complete = part.Complete && r.State.Ended()
		}
		return err
	})
	return s.orArchived(ctx, id, part, err, func(record *archive.Job) (service.LogPart, error) {
		log := record.Log()
		return service.LogPart{Data: log[min(max(offset, 0), int64(len(log))):], Complete: true}, nil
	})
}

// Artifact implements service.Reader.
func (s *Service) Artifact(ctx context.Context, id job.ID, name string) (content io.ReadCloser, err error) {
	err = s.store.Read(ctx, func(v *store.View) error {
		if _, err := record(v, id, store.WithoutPayload); err != nil {
			return err
		}
		artifact, err := artifactOf(id, v.Artifacts(id), name)
		if err == nil {
			content = io.NopCloser(&artifactReader{ctx: ctx, store: s.store, id: id, Artifact: artifact})
		}
		return err
	})
	return s.orArchived(ctx, id, content, err, func(record *archive.Job) (io.ReadCloser, error) {
		if _, err := artifactOf(id, record.Artifacts, name); err != nil {
			return nil, err
		}
		return s.archive.Artifact(record, name)
	})
}

func artifactOf(id job.ID, artifacts []job.Artifact, name string) (job.Artifact, error) {
	i := slices.IndexFunc(artifacts, func(a job.Artifact) bool { return a.Name == name })
	if i < 0 {
		return job.Artifact{}, problem.New(problem.NotFound, "job %s has no artifact %q", id, name)
	}
	return artifacts[i], nil
}

// artifactReader reads a part at a time, so that a slow reader holds no connection.
type artifactReader struct {
	ctx   context.Context
	store *store.Store
	id    job.ID
	job.Artifact
	offset int64
	part   []byte
}

func (r *artifactReader) Read(buffer []byte) (n int, err error) {
	if len(r.part) == 0 {
		if r.offset >= r.Size {
			return 0, io.EOF
		}
		r.part, err = r.store.Get(r.ctx, func(v *store.View) []byte { return v.ArtifactPart(r.id, r.Name, r.offset) })
		if err == nil && len(r.part) == 0 {
			err = io.ErrUnexpectedEOF
		}
	}
	n = copy(buffer, r.part)
	r.part, r.offset = r.part[n:], r.offset+int64(n)
	return n, err
}
