package local

import (
	"context"
	"io"
	"slices"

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
	return part, err
}

// Artifact implements service.Reader.
func (s *Service) Artifact(ctx context.Context, id job.ID, name string) (io.ReadCloser, error) {
	artifacts, err := store.Get(ctx, s.store, func(v *store.View) []job.Artifact { return v.Artifacts(id) })
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(artifacts, func(a job.Artifact) bool { return a.Name == name })
	if i < 0 {
		return nil, problem.New(problem.NotFound, "job %s has no artifact %q", id, name)
	}
	return io.NopCloser(&artifactReader{ctx: ctx, store: s.store, id: id, Artifact: artifacts[i]}), nil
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
		r.part, err = store.Get(r.ctx, r.store, func(v *store.View) []byte { return v.ArtifactPart(r.id, r.Name, r.offset) })
		if err == nil && len(r.part) == 0 {
			err = io.ErrUnexpectedEOF
		}
	}
	n = copy(buffer, r.part)
	r.part, r.offset = r.part[n:], r.offset+int64(n)
	return n, err
}
