package store

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
)

// Mark says that a hook has done some work, or has it in hand in a batch.
type Mark struct {
	Batch job.BatchID
	Done  bool
}

// markName is short, and marks are visited in its order, because they never
// expire and a chunk of them falls all over the table.
func markName(hook, work string) string {
	digest := sha256.Sum256([]byte(hook + " " + work))
	return string(digest[:16])
}

// Marks returns the marks that a hook, by its qualified name, has on some work.
func (v *View) Marks(hook string, work []string) map[string]Mark {
	named := make(map[string]string, len(work))
	for _, one := range work {
		named[markName(hook, one)] = one
	}
	var names rows
	for _, name := range slices.Sorted(maps.Keys(named)) {
		names.add([]byte(name))
	}
	marks := map[string]Mark{}
	var name []byte
	var mark Mark
	v.scan("SELECT name, batch, done FROM marks WHERE name IN ({rows})", []any{names},
		[]any{&name, integer(&mark.Batch), &mark.Done}, func() bool {
			marks[named[string(name)]] = mark
			return true
		})
	return marks
}

// Mark records the work of unfinished jobs as in hand, and that of succeeded
// ones as done, for good. A failed or cancelled job lets go of its work.
func (tx *Tx) Mark(records []*Record) {
	// PostgreSQL refuses a statement that changes one row twice.
	holders := map[string]*Record{}
	var held, released rows
	for _, r := range records {
		if r.Once == "" {
			continue
		}
		if name := markName(tx.Lane(r.Lane).HookName(), r.Once); r.State == job.Failed || r.State == job.Cancelled {
			released.add([]byte(name), int64(r.ID))
		} else {
			holders[name] = r
		}
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		r := holders[name]
		held.add([]byte(name), int64(r.ID), int64(tx.Lane(r.Lane).Batch), r.State == job.Succeeded)
	}
	tx.send(`INSERT INTO marks {rows} ON CONFLICT (name) DO UPDATE
		SET job = excluded.job, batch = excluded.batch, done = marks.done OR excluded.done`, held)
	tx.send(`DELETE FROM marks WHERE (name, job) IN (SELECT * FROM ({rows}) AS released) AND NOT done`, released)
}
