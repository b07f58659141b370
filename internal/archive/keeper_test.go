package archive

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

func TestAJobLeavesWithAllThatWasKeptOfIt(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		n := start(t)
		origin := job.Origin{Push: &job.Push{Repo: "app", After: "c0ffee", Commits: []job.Commit{}}}
		input := json.RawMessage(`{"big":12345678901234567890,"html":"<b>"}`)
		id := n.finish(job.Spec{Hook: "files", Input: input, Origin: origin}, "")
		var before service.Detail
		log := n.get(func(v *store.View) []byte {
			records := v.Records([]job.ID{id}, store.WithPayload)
			before = service.Detail{Job: v.Jobs(records)[0], Origin: origin, Tries: v.Tries(&records[0]), Artifacts: v.Artifacts(id)}
			log, _ := v.Log(id, 0, 1<<20)
			return log
		})
		n.sweep()

		must.Equal(t, "jobs in the store", len(n.stored()), 0)
		record := must.Get(n.Job(t.Context(), id))
		before.ArchivedIn = record.ArchivedIn
		if diff := cmp.Diff(before, record.Detail); diff != "" || len(before.Tries) != 2 {
			t.Errorf("%d tries; (-stored +archived):\n%s", len(before.Tries), diff)
		}
		must.Equal(t, "log", string(record.Log()), string(log))
		must.Equal(t, "binary lines in the log", strings.Count(string(log), binaryLog), 2)
		content := must.Get(n.Artifact(record, artifactName))
		defer content.Close()
		must.Equal(t, "artifact is whole", string(must.Get(io.ReadAll(content))) == artifact(), true)
		must.Equal(t, "mode", must.Get(os.Stat(n.Folder+"/"+record.ArchivedIn)).Mode(), 0o600)
	})
}

func TestWhatIsStillNeededStays(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		n := start(t)
		open := n.submit(job.Spec{Hook: "echo"}, job.Spec{Hook: "fail"}, job.Spec{Hook: "stuck"}).Batch.ID
		n.await(func(v *store.View) bool { return v.Batches([]job.BatchID{open})[0].Open() == 1 })
		messy := n.finish(job.Spec{Hook: "messy"}, "")
		n.sweep()
		must.Equal(t, "jobs archived", len(n.archived()), 0)
		must.Equal(t, "jobs stored", len(n.stored()), 5)

		must.Do(n.Engine.Do(t.Context(), func(tx *engine.Tx) error { tx.Cancel(job.Filter{Hook: "stuck"}); return nil }))
		n.await(func(v *store.View) bool { return len(v.Backlogs()) == 0 })
		n.Keep = func() map[string]time.Duration { return map[string]time.Duration{"other": 1, "p": time.Hour} }
		n.sweep()
		must.Equal(t, "jobs archived within their keep", len(n.archived()), 0)

		n.keep(time.Nanosecond)
		n.sweep()
		must.Equal(t, "jobs archived at last", len(n.archived()), 5)
		must.Equal(t, "clean-up", must.Get(n.Job(t.Context(), messy)).FollowUp.State, job.Cancelled)
		must.Equal(t, "batch", must.Get(n.Batch(t.Context(), open)).Tally, job.Tally{Total: 3, Succeeded: 1, Failed: 1, Cancelled: 1})
		must.Equal(t, "batch in the store", n.get(func(v *store.View) job.BatchID { return v.BatchRow(open).ID }), 0)
		for state, count := range n.get(func(v *store.View) map[job.State]int64 { return v.Count(job.Filter{}) }) {
			must.Equal(t, "jobs counted as "+string(state), count, 0)
		}
	})
}

func TestWorkStaysDoneAndKeysExpire(t *testing.T) {
	n := start(t)
	commit := job.Spec{Hook: "echo", Once: "app c0ffee"}
	n.finishBatch(commit)
	first := n.finish(job.Spec{Hook: "echo"}, "key")
	n.sweep()
	must.Equal(t, "skipped", n.submit(commit).Batch.Skipped, 1)
	must.Equal(t, "the key gives a new job", n.finish(job.Spec{Hook: "echo"}, "key") != first, true)
}

func TestFailuresLeaveABatchFirst(t *testing.T) {
	n := start(t)
	n.finishBatch(append(slices.Repeat([]job.Spec{{Hook: "echo"}}, chunkRecords+5), job.Spec{Hook: "fail"})...)
	must.Equal(t, "moved", must.Get(n.move(t.Context(), n.prepare(), n.expiries()[0])), true)
	must.Equal(t, "jobs left", len(n.stored()), 6)
	must.Equal(t, "failures archived", len(must.Get(n.Jobs(t.Context(), job.Filter{Hook: "fail"}, 10))), 1)
}

func TestLargeJobsMakeSmallChunks(t *testing.T) {
	n := start(t)
	input := json.RawMessage(`"` + strings.Repeat("x", job.MaxInputBytes-2) + `"`)
	n.finishBatch(slices.Repeat([]job.Spec{{Hook: "echo", Input: input}}, 9)...)
	n.sweep()
	must.Equal(t, "files", len(must.Get(n.files(t.Context(), scopeOf(job.Filter{})))), 2)
	must.Equal(t, "jobs", len(n.archived()), 9)
}

// rowCounts counts the rows of every table of a SQLite store, and its pages.
func rowCounts(database string) map[string]int {
	db := must.Get(sql.Open("sqlite", database))
	defer db.Close()
	var tables string
	must.Do(db.QueryRow("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'").Scan(&tables))
	counts := map[string]int{}
	for table := range strings.SplitSeq(tables+",dbstat", ",") {
		var count int
		must.Do(db.QueryRow("SELECT count(*) FROM " + table).Scan(&count))
		counts[table] = count
	}
	return counts
}

func TestTheStoreStopsGrowingUnderASteadyLoad(t *testing.T) {
	t.Setenv("ECLUSE_TEST_DATABASE", "")
	synctest.Test(t, func(t *testing.T) {
		n := start(t)
		n.keep(30 * time.Second)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan bool)
		go func() { n.Run(ctx); close(stopped) }()
		const jobsPerRound, rounds = 23, 12
		load := func() map[string]int {
			for range rounds {
				next := time.After(5 * time.Second)
				n.finishBatch(append(slices.Repeat([]job.Spec{{Hook: "echo", Key: time.Now().String()}}, 20), job.Spec{Hook: "fail"})...)
				n.finish(job.Spec{Hook: "echo"}, fmt.Sprint(time.Now()))
				n.finish(job.Spec{Hook: "fail"}, "")
				must.Do(n.Engine.Do(ctx, func(tx *engine.Tx) error {
					tx.AddAudit(store.AuditEntry{Project: "p", Action: "jobs.cancel"})
					tx.AddAudit(store.AuditEntry{Action: "token.create"})
					return nil
				}))
				<-next
			}
			time.Sleep(2500 * time.Millisecond) // Between two sweeps.
			defer time.Sleep(2500 * time.Millisecond)
			return rowCounts(n.database)
		}
		early := load()
		load()
		late := load()
		stop()
		<-stopped

		for _, table := range slices.Sorted(maps.Keys(late)) {
			slack := 0
			if table == "dbstat" {
				slack = early[table] / 10
			}
			if late[table] > early[table]+slack {
				t.Errorf("%s grew from %d to %d", table, early[table], late[table])
			}
		}
		must.Equal(t, "jobs stay for their keep", late["jobs"] >= 5*jobsPerRound, true)
		must.Equal(t, "jobs", len(n.archived())+late["jobs"], 3*rounds*jobsPerRound)
		must.Equal(t, "audit entries", len(must.Get(n.Audit(t.Context(), service.AuditFilter{}, 1000)))+late["audit"], 3*rounds*2)
	})
}

func TestASweepWithNothingToDoWritesNothing(t *testing.T) {
	n := start(t)
	n.finish(job.Spec{Hook: "echo"}, "")
	n.keep(time.Hour)
	before := n.get((*store.View).Clock)
	n.sweep()
	must.Equal(t, "last write", n.get((*store.View).Clock), before)
	_, err := os.Stat(n.Folder)
	must.Equal(t, "no folder is made", os.IsNotExist(err), true)
}
