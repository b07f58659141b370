package store

import "github.com/ecluse/ecluse/internal/job"

// Mark says that a hook has done some work, or has it in hand in a batch.
type Mark struct {
	Batch job.BatchID
	Done  bool
}

// Marks returns the marks that a hook, by its qualified name, has on some work.
func (v *View) Marks(hook string, work []string) map[string]Mark {
	marks := map[string]Mark{}
	var name string
	var mark Mark
	v.scan("SELECT work, batch, done FROM marks WHERE hook = ? AND work IN ({rows})", []any{hook, textRows(work)},
		[]any{&name, integer(&mark.Batch), &mark.Done}, func() bool {
			marks[name] = mark
			return true
		})
	return marks
}

// Mark records the work of unfinished jobs as in hand, and that of succeeded
// ones as done, for good. A failed or cancelled job lets go of its work.
func (tx *Tx) Mark(records []*Record) {
	type mark struct{ hook, work string }
	// PostgreSQL refuses a statement that changes one row twice.
	holders := map[mark]*Record{}
	released := map[string]*rows{}
	for _, r := range records {
		if r.Once == "" {
			continue
		}
		hook := tx.Lane(r.Lane).HookName()
		if r.State != job.Failed && r.State != job.Cancelled {
			holders[mark{hook, r.Once}] = r
			continue
		}
		if released[hook] == nil {
			released[hook] = &rows{}
		}
		released[hook].add(r.Once, int64(r.ID))
	}
	var held rows
	for m, r := range holders {
		held.add(m.hook, m.work, int64(r.ID), int64(tx.Lane(r.Lane).Batch), r.State == job.Succeeded)
	}
	tx.send(`INSERT INTO marks {rows} ON CONFLICT (hook, work) DO UPDATE
		SET job = excluded.job, batch = excluded.batch, done = marks.done OR excluded.done`, held)
	for hook, table := range released {
		tx.send(`DELETE FROM marks WHERE hook = ? AND (work, job) IN (SELECT * FROM ({rows}) AS released) AND NOT done`, hook, *table)
	}
}
