package store

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
)

func TestLargeJobsBehindASmallOneAreNotKeptInMemory(t *testing.T) {
	s := must.Get(Open(t.Context(), filepath.Join(t.TempDir(), "ecluse.db")))
	defer s.Close()
	must.Do(s.Write(t.Context(), func(tx *Tx) error {
		lane, records := tx.LaneFor(LaneKey{}), make([]*Record, 12)
		for i := range records {
			lane.LastJob, lane.Queued = job.ID(tx.NewID()), lane.Queued+1
			records[i] = &Record{ID: lane.LastJob, Lane: lane.ID, Input: bytes.Repeat([]byte("1"), max(1, min(i, 1)*job.MaxInputBytes))}
		}
		tx.InsertJobs(records)
		for _, next := range records {
			lane.Reached = tx.InLine(lane, 1)[0].ID
			must.Equal(t, "next job", lane.Reached, next.ID)
			kept := 0
			for _, r := range lane.ahead[1:] {
				kept += len(r.Input)
			}
			if kept > aheadBytes {
				t.Errorf("%d bytes are read ahead, over %d", kept, aheadBytes)
			}
		}
		return nil
	}))
}
