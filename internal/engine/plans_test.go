package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

// Plans are made while PostgreSQL believes the tables tiny, or all of one lane,
// and are then used on many rows. A scan would read each row hundreds of times.
func TestNoStatisticsMakePostgreSQLScanTheJobs(t *testing.T) {
	const backlog, singles = 4000, 50
	w := newWorld(t, gate.Limits{Concurrency: 500})
	w.database = storetest.Postgres(t)
	admin := must.Get(pgx.Connect(t.Context(), strings.Replace(w.database, "schema=", "search_path=", 1)))
	defer admin.Close(t.Context())
	w.hook("first", nil)
	w.hook("backlog", nil)
	w.hook("parked", nil)
	n := w.open(engine.AllWork)
	use := func(times int) {
		for i := range times {
			n.wait(n.submit(spec("first", i)))
			n.jobs(job.Filter{Hook: "first", States: []job.State{job.Succeeded, job.Failed}})
		}
	}
	for _, hook := range []string{"backlog", "parked"} {
		must.Get(admin.Exec(t.Context(), "VACUUM ANALYZE jobs, waiting, running, outcomes, lanes"))
		use(1)
		id := n.batch(specs(hook, 1, backlog, func(_ int, s *job.Spec) {
			if hook == "parked" {
				s.RunAt = time.Now().Add(time.Hour)
			}
		})...)
		if use(singles); hook == "backlog" {
			n.finish(id)
		}
	}
	n.stop()
	n.engine.Store().Close()

	// A session's figures are counted once it has ended.
	const ended = backlog + 2*(singles+1)
	var inserted, read int
	for deadline := time.Now().Add(time.Minute); inserted < ended && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		must.Do(admin.QueryRow(t.Context(), `SELECT pg_stat_get_tuples_inserted('outcomes'::regclass), sum(pg_stat_get_tuples_returned(oid))
			FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relname ~ '^(jobs|waiting|outcomes)'`).Scan(&inserted, &read))
	}
	if inserted != ended || read > 10*2*backlog {
		t.Errorf("%d rows were read, to end %d jobs", read, inserted)
	}
}
