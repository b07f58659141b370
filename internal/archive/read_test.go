package archive

import (
	"archive/zip"
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
)

func TestFiltersSelectWhatTheyDidInTheStore(t *testing.T) {
	n := start(t)
	var batches []job.BatchID
	for range 3 {
		batches = append(batches, n.finishBatch(job.Spec{Hook: "echo"}, job.Spec{Hook: "fail"}))
		n.finish(job.Spec{Hook: "echo"}, "")
	}
	all := n.stored()
	filters := []job.Filter{
		{}, {Project: "p"}, {Project: "P"}, {Project: "../p"}, {Hook: "fail"}, {Partial: true}, {Batch: batches[1]},
		{States: []job.State{job.Succeeded}}, {Trigger: job.TriggerPush}, {IDs: []job.ID{all[1], all[7]}},
		{Since: all[6].Created(), Until: all[2].Created()}, {Since: time.Date(1, 2, 3, 0, 0, 0, 0, time.UTC), Until: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)},
	}
	var expected [][]job.ID
	for _, f := range filters {
		expected = append(expected, n.selected(f))
	}
	// One file for each batch.
	for _, batch := range batches[1:] {
		n.keep(n.Store.Now().Sub(batch.Created()))
		n.sweep()
	}
	n.keep(time.Nanosecond)
	n.sweep()

	for i, f := range filters {
		for _, limit := range []int{2, 100} {
			var ids []job.ID
			for _, j := range must.Get(n.Jobs(t.Context(), f, limit)) {
				ids = append(ids, j.ID)
			}
			if !slices.Equal(ids, expected[i][:min(limit, len(expected[i]))]) {
				t.Errorf("%+v, limit %d: %v, want %v", f, limit, ids, expected[i])
			}
		}
		must.Equal(t, "lines exported", n.exported(f), len(expected[i]))
	}
}

func (n *node) exported(f job.Filter) int {
	var lines bytes.Buffer
	must.Do(n.Export(n.t.Context(), f, &lines))
	return strings.Count(lines.String(), "\n")
}

func TestAJobInTwoFilesIsReadOnce(t *testing.T) {
	n := start(t)
	f, _ := parseName(n.archiveOne().ArchivedIn)
	twin := f
	twin.tag = "twin"
	must.Do(os.Link(n.place(f), n.place(twin)))
	must.Equal(t, "records", len(n.archived()), 2)
	must.Equal(t, "jobs listed", len(must.Get(n.Jobs(t.Context(), job.Filter{}, 10))), 1)
	must.Equal(t, "lines exported", n.exported(job.Filter{}), 1)
}

func (n *node) archiveOne() *Job {
	id := n.finish(job.Spec{Hook: "echo"}, "")
	n.sweep()
	return must.Get(n.Job(n.t.Context(), id))
}

func TestAFileThatCannotBeReadIsNamed(t *testing.T) {
	var newer bytes.Buffer
	w := zip.NewWriter(&newer)
	must.Get(must.Get(w.Create(manifestEntry)).Write([]byte(`{"format": 2}`)))
	must.Do(w.Close())

	n := start(t)
	record, sound := n.archiveOne(), n.archiveOne()
	must.Do(os.WriteFile(n.Folder+"/p/notes.txt", nil, 0o600))
	must.Do(os.WriteFile(n.Folder+"/README", nil, 0o600))
	for mend, content := range map[string][]byte{"restore it": []byte("damaged"), "upgrade ecluse": newer.Bytes()} {
		must.Do(os.WriteFile(n.Folder+"/"+record.ArchivedIn, content, 0o600))
		_, err := n.Job(t.Context(), record.ID)
		if err == nil || !strings.Contains(err.Error(), record.ArchivedIn) || !strings.Contains(err.Error(), mend) {
			t.Errorf("error = %v, want the file's name and %q", err, mend)
		}
		must.Equal(t, "a job of another file", must.Get(n.Job(t.Context(), sound.ID)).ID, sound.ID)
	}
}
