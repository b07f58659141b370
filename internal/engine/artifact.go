package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/ecluse/ecluse/internal/job"
)

const (
	artifactPartBytes    = 1 << 20
	maxArtifactNameBytes = 1024
)

// SaveArtifact implements job.Attempt. A file that cannot be kept whole is not kept.
func (a *attempt) SaveArtifact(name string, content io.Reader) error {
	if !fs.ValidPath(name) || name == "." || !isText(name) || len(name) > maxArtifactNameBytes {
		return fmt.Errorf("%q is not a name for an artifact: use a relative path in UTF-8", name)
	}
	for offset := int64(0); ; {
		part, err := io.ReadAll(io.LimitReader(content, artifactPartBytes))
		if err == nil && len(part) == 0 && offset > 0 {
			return nil
		}
		if err == nil {
			err = a.report.grow(name, offset+int64(len(part)))
		}
		if err == nil {
			err = a.whileOwned(func(tx *Tx) { tx.PutArtifactPart(a.record.ID, name, offset, part) })
		}
		if err != nil {
			return errors.Join(err, a.whileOwned(func(tx *Tx) { tx.DeleteArtifact(a.record.ID, name) }))
		}
		if offset += int64(len(part)); len(part) < artifactPartBytes {
			return nil
		}
	}
}

// grow counts an artifact's size against the attempt's limits.
func (r *report) grow(name string, size int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.artifacts == nil {
		r.artifacts = map[string]int64{}
	}
	delete(r.artifacts, name)
	total := size
	for _, other := range r.artifacts {
		total += other
	}
	if len(r.artifacts) == job.MaxArtifacts || total > job.MaxArtifactBytes {
		return fmt.Errorf("a job keeps at most %d artifacts, of %d MiB in all", job.MaxArtifacts, job.MaxArtifactBytes>>20)
	}
	r.artifacts[name] = size
	return nil
}
