package store

import (
	"encoding/json"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// End stores the outcomes of jobs, as ended now.
func (tx *Tx) End(records []*Record) {
	var bare, full rows
	for _, r := range records {
		if r.State == job.Succeeded && r.Memo == nil && r.Result == nil {
			bare.add(int64(r.ID), int64(r.Lane), int64(r.Attempts), stamp(r.Started))
		} else {
			full.add(int64(r.ID), int64(r.Lane), int64(r.Attempts), stamp(r.Started),
				string(r.State), tx.optional(r.Memo), []byte(r.Result))
		}
	}
	tx.send(`INSERT INTO outcomes (ended, state, id, lane, attempts, started)
		SELECT CAST(? AS BIGINT), 'succeeded', * FROM ({rows}) AS ended`, stamp(tx.Now), bare)
	tx.send(`INSERT INTO outcomes (ended, id, lane, attempts, started, state, memo, result)
		SELECT CAST(? AS BIGINT), * FROM ({rows}) AS ended`, stamp(tx.Now), full)
}

// Reopen removes the outcomes of jobs, which must then Wait.
func (tx *Tx) Reopen(ids []job.ID) {
	tx.send("DELETE FROM outcomes WHERE id IN ({rows})", idRows(ids))
}

// SetFollowUp links an ended job to the job that its ending caused.
func (tx *Tx) SetFollowUp(cause, followUp job.ID) {
	tx.send("UPDATE outcomes SET follow_up = ? WHERE id = ?", int64(followUp), int64(cause))
}

// EndedAmong returns the ids whose jobs have ended.
func (v *View) EndedAmong(ids []job.ID) []job.ID {
	return v.column[job.ID]("SELECT id FROM outcomes WHERE id IN ({rows})", idRows(ids))
}

// Results returns the results of a hook's jobs in a batch, oldest first, up to
// a size in bytes. It reports whether that was all of them.
func (v *View) Results(batch job.BatchID, hook string, size int) (results []json.RawMessage, all bool) {
	var result json.RawMessage
	results = []json.RawMessage{}
	v.scan(`SELECT o.result FROM lanes l JOIN jobs j ON j.lane = l.id JOIN outcomes o ON o.id = j.id
		WHERE l.batch = ? AND l.hook = ? AND l.root = l.hook ORDER BY l.id, j.id`,
		[]any{int64(batch), hook}, []any{raw(&result)}, func() bool {
			if size -= len(result) + len("null,"); size >= 0 {
				results = append(results, result)
			}
			return size >= 0
		})
	return results, size >= 0
}

// FailedTry is an attempt that did not succeed.
type FailedTry struct {
	Job job.ID
	job.Try
}

// AddTries stores attempts that did not succeed.
func (tx *Tx) AddTries(tries []FailedTry) {
	var table rows
	for _, t := range tries {
		table.add(int64(t.Job), int64(t.Number), stamp(t.StartedAt), stamp(t.EndedAt), t.Outcome, t.Error)
	}
	tx.send("INSERT INTO tries {rows}", table)
}

// Tries lists a job's attempts, oldest first.
func (v *View) Tries(r *Record) []job.Try {
	var tries []job.Try
	if r.State != job.Succeeded || r.Attempts > 1 {
		tries = v.list(func(t *job.Try) []any {
			return []any{&t.Number, moment(&t.StartedAt), moment(&t.EndedAt), &t.Outcome, &t.Error}
		}, "SELECT number, started, ended, outcome, error FROM tries WHERE job = ? ORDER BY number", int64(r.ID))
	}
	if r.Attempts > len(tries) {
		tries = append(tries, job.Try{Number: r.Attempts, StartedAt: r.Started, EndedAt: r.Ended, Outcome: string(r.State)})
	}
	return append([]job.Try{}, tries...)
}

// EndedAfter lists the jobs that ended last, after a time.
func (v *View) EndedAfter(after time.Time, limit int) []job.ID {
	return v.column[job.ID]("SELECT id FROM outcomes WHERE ended > ? ORDER BY ended DESC LIMIT ?", stamp(after), limit)
}
