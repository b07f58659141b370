package archive

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

// prepare readies a node for the steps of moving jobs to be taken one by one.
func (n *node) prepare() contents {
	must.Do(makeFolder(filepath.Join(n.Folder, pendingFolder)))
	return allContents()[0]
}

// wantEachOnce checks that every job is in the store or in one file of one archive.
func wantEachOnce(t *testing.T, when string, all []job.ID, nodes ...*node) {
	t.Helper()
	found := nodes[0].stored()
	for _, n := range nodes {
		found = append(found, n.archived()...)
	}
	if !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(all))) {
		t.Errorf("%s: %d jobs are found, want these %d once each", when, len(found), len(all))
	}
}

func wantSettled(t *testing.T, n *node) {
	t.Helper()
	must.Equal(t, "jobs in the store", len(n.stored()), 0)
	must.Equal(t, "pending files", len(must.Get(namesIn(filepath.Join(n.Folder, pendingFolder)))), 0)
	must.Equal(t, "files that the store names", len(n.get((*store.View).Archivals)), 0)
}

func TestACrashAtAnyStepLosesAndRepeatsNothing(t *testing.T) {
	steps := []string{"half written", "written", "committed", "published"}
	storetest.Both(t, func(t *testing.T) {
		for last, step := range steps {
			t.Run(step, func(t *testing.T) {
				n := start(t)
				batch := n.finishBatch(job.Spec{Hook: "echo"}, job.Spec{Hook: "fail"})
				n.finish(job.Spec{Hook: "echo"}, "")
				all, c, e := n.stored(), n.prepare(), n.expiries()[0]
				written := must.Get(n.write(t.Context(), c, e))
				if last == 0 {
					must.Do(os.Truncate(n.pending(written.file), 100))
				}
				if last >= 2 {
					must.Equal(t, "committed", must.Get(n.commit(t.Context(), c, e, written)), true)
				}
				if last >= 3 {
					must.Do(n.publish(written.file))
				}

				n = n.restart()
				wantEachOnce(t, "after the crash", all, n)
				n.sweep()
				wantEachOnce(t, "after the next sweep", all, n)
				wantSettled(t, n)
				must.Equal(t, "files of jobs", len(must.Get(filepath.Glob(filepath.Join(n.Folder, "p", "jobs-*.zip")))), 1)
				must.Equal(t, "jobs of the batch", must.Get(n.Batch(t.Context(), batch)).Total, 2)
			})
		}
	})
}

func TestARetryDuringArchivingKeepsTheJobAndItsBatch(t *testing.T) {
	n := start(t)
	batch := n.finishBatch(job.Spec{Hook: "echo"}, job.Spec{Hook: "fail"})
	all, c, e := n.stored(), n.prepare(), n.expiries()[0]
	written := must.Get(n.write(t.Context(), c, e))
	must.Get(n.Engine.Revive(t.Context(), job.Filter{States: []job.State{job.Failed}}, false, func(*engine.Tx, job.Revival) error { return nil }))
	n.await(func(v *store.View) bool { return v.BatchRow(batch).State != "" })
	must.Equal(t, "committed", must.Get(n.commit(t.Context(), c, e, written)), false)

	n.sweep()
	wantEachOnce(t, "in the end", all, n)
	must.Equal(t, "attempts", must.Get(n.Jobs(t.Context(), job.Filter{Hook: "fail"}, 1))[0].Attempts, 2)
}

func TestNodesArchiveEachJobOnce(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		a := start(t)
		sharing, apart := join(t, a.database, a.Folder), join(t, a.database, t.TempDir())
		a.finishBatch(slices.Repeat([]job.Spec{{Hook: "echo"}}, 2*chunkRecords+1)...)
		all, c, e := a.stored(), apart.prepare(), a.expiries()[0]
		late := must.Get(apart.write(t.Context(), c, e))
		must.Get(a.move(t.Context(), a.prepare(), e))
		must.Equal(t, "the second copy is committed", must.Get(apart.commit(t.Context(), c, e, late)), false)

		var sweeps sync.WaitGroup
		for _, n := range []*node{a, sharing, apart} {
			sweeps.Go(n.sweep)
		}
		sweeps.Wait()
		a.sweep() // A node that loses a race stops until its next sweep.
		wantEachOnce(t, "in the end", all, a, apart)
		wantSettled(t, a)
		wantSettled(t, apart)
	})
}

func TestJobsStayWhileTheArchiveCannotBeWritten(t *testing.T) {
	n := start(t)
	all := []job.ID{n.finish(job.Spec{Hook: "echo"}, "")}
	must.Do(os.MkdirAll(n.Folder, 0o700))
	must.Do(os.Symlink("nowhere", filepath.Join(n.Folder, "p")))
	if err := n.Sweep(t.Context()); err == nil {
		t.Error("the sweep succeeded")
	}
	must.Equal(t, "jobs in the store", len(n.stored()), 1)
	must.Do(os.Remove(filepath.Join(n.Folder, "p")))
	n.sweep()
	wantEachOnce(t, "once it is mended", all, n)
	wantSettled(t, n)
}
