package store

import (
	"strconv"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

const (
	// keptAlerts bounds a project's past alerts, and keptErrorKinds a hook's error kinds.
	keptAlerts     = 1000
	keptErrorKinds = 50
)

// Alert is a row of the alerts. No two were opened at the same time.
type Alert struct {
	Project, Kind, Subject, Message string
	Phrase                          job.Phrase
	Job                             job.ID
	// Silent is set when no hook is told of it.
	Silent          bool
	Opened, Cleared time.Time
}

// Public is the alert as users and hooks see it.
func (a Alert) Public() job.Alert {
	view := job.Alert{
		ID: "a" + strconv.FormatInt(a.Opened.UnixNano(), 36), Project: a.Project, Kind: a.Kind, Subject: a.Subject,
		State: job.AlertOpen, Message: a.Message, Phrase: a.Phrase, Job: a.Job, OpenedAt: a.Opened, ClearedAt: a.Cleared,
	}
	if !a.Cleared.IsZero() {
		view.State = job.AlertCleared
	}
	return view
}

func (v *View) alertsWhere(condition string, args ...any) []Alert {
	return v.list(func(a *Alert) []any {
		return []any{moment(&a.Opened), &a.Project, &a.Kind, &a.Subject, &a.Message, decoded(&a.Phrase), integer(&a.Job), &a.Silent, moment(&a.Cleared)}
	}, "SELECT id, project, kind, subject, message, phrase, job, silent, cleared FROM alerts WHERE "+condition, args...)
}

// Alerts lists the newest alerts opened before a time. Project and state may be empty.
func (v *View) Alerts(project, state string, until time.Time, limit int) []Alert {
	if until.IsZero() {
		until = Never()
	}
	where := conditions{}.and("id < ?", stamp(until)).ifSet("project = ?", project)
	switch state {
	case job.AlertOpen:
		where = where.and("cleared = 0")
	case job.AlertCleared:
		where = where.and("cleared <> 0")
	}
	return v.alertsWhere(where.text+" ORDER BY id DESC LIMIT ?", append(where.args, limit)...)
}

// OpenAlert returns the alert that is open on a subject, or nil.
func (v *View) OpenAlert(project, kind, subject string) *Alert {
	if found := v.alertsWhere("project = ? AND kind = ? AND subject = ? AND cleared = 0", project, kind, subject); len(found) > 0 {
		return &found[0]
	}
	return nil
}

// AlertsSince counts the alerts opened on a subject after a time.
func (v *View) AlertsSince(project, kind, subject string, since time.Time) (n int) {
	v.one("SELECT count(*) FROM alerts WHERE project = ? AND id > ? AND kind = ? AND subject = ?",
		[]any{project, stamp(since), kind, subject}, integer(&n))
	return n
}

// AddAlert opens an alert now, and forgets its project's oldest past one if there are too many.
func (tx *Tx) AddAlert(a *Alert) {
	a.Opened = time.Unix(0, tx.NewID()).UTC()
	tx.send("INSERT INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)",
		stamp(a.Opened), a.Project, a.Kind, a.Subject, a.Message, tx.encode(a.Phrase), int64(a.Job), a.Silent)
	tx.send(`DELETE FROM alerts WHERE project = ? AND cleared <> 0
		AND id <= (SELECT id FROM alerts WHERE project = ? ORDER BY id DESC LIMIT 1 OFFSET ?)`, a.Project, a.Project, keptAlerts)
}

// ClearAlert closes an alert now.
func (tx *Tx) ClearAlert(a *Alert) {
	a.Cleared = time.Unix(0, tx.NewID()).UTC()
	tx.send("UPDATE alerts SET cleared = ?, message = ? WHERE id = ?", stamp(a.Cleared), a.Message, stamp(a.Opened))
}

// Streak is how a hook has been failing. It is zero for one that works.
type Streak struct {
	// Failures counts the jobs that have failed in a row.
	Failures int `json:"failures,omitempty"`
	// Alerting is set while its alert is open.
	Alerting bool `json:"alerting,omitempty"`
	// CalmAt is set for an alert that keeps coming back: no earlier success clears it.
	CalmAt time.Time `json:"calm_at,omitzero"`
}

// Streak returns a hook's streak, by its qualified name, from memory if it can.
func (tx *Tx) Streak(hook string) Streak {
	streak, known := tx.streaks[hook]
	if !known {
		tx.one("SELECT state FROM streaks WHERE hook = ?", []any{hook}, decoded(&streak))
		tx.streaks[hook] = streak
	}
	return streak
}

// PutStreak stores a hook's streak, if that has changed.
func (tx *Tx) PutStreak(hook string, streak Streak) {
	switch streak {
	case tx.Streak(hook):
	case Streak{}:
		tx.send("DELETE FROM streaks WHERE hook = ?", hook)
	default:
		tx.send("INSERT INTO streaks VALUES (?, ?) ON CONFLICT (hook) DO UPDATE SET state = excluded.state", hook, tx.encode(streak))
	}
	tx.streaks[hook] = streak
}

// ErrorKind counts the attempts of one hook, on one queue, that failed alike.
type ErrorKind struct {
	Project, Hook, Queue, Kind string
	Count                      int64
	LastAt                     time.Time
	LastJob                    job.ID
	LastMessage                string
}

// ErrorKinds lists the error kinds of one project or of all, latest first.
func (v *View) ErrorKinds(project string) []ErrorKind {
	where := conditions{}.and("total > 0").ifSet("project = ?", project)
	return v.list(func(k *ErrorKind) []any {
		return []any{&k.Project, &k.Hook, &k.Queue, &k.Kind, &k.Count, moment(&k.LastAt), integer(&k.LastJob), &k.LastMessage}
	}, "SELECT project, hook, queue, kind, total, seen, job, message FROM error_kinds WHERE "+where.text+" ORDER BY seen DESC", where.args...)
}

// AddErrors adds to an error kind's count, as of now. A hook keeps its latest kinds.
func (tx *Tx) AddErrors(k ErrorKind) {
	tx.send(`INSERT INTO error_kinds VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (project, hook, queue, kind) DO UPDATE
		SET total = error_kinds.total + excluded.total, seen = excluded.seen, job = excluded.job, message = excluded.message`,
		k.Project, k.Hook, k.Queue, k.Kind, k.Count, tx.NewID(), int64(k.LastJob), k.LastMessage)
	tx.send(`DELETE FROM error_kinds WHERE project = ? AND hook = ?
		AND seen <= (SELECT seen FROM error_kinds WHERE project = ? AND hook = ? ORDER BY seen DESC LIMIT 1 OFFSET ?)`,
		k.Project, k.Hook, k.Project, k.Hook, keptErrorKinds)
}

// ForgetFailuresOfGoneHooks drops the streaks and error kinds of hooks that are not declared.
func (tx *Tx) ForgetFailuresOfGoneHooks() {
	tx.exec("DELETE FROM error_kinds WHERE NOT EXISTS (SELECT 1 FROM hooks WHERE name = project || '/' || hook)")
	tx.exec("DELETE FROM streaks WHERE NOT EXISTS (SELECT 1 FROM hooks WHERE name = hook)")
	clear(tx.streaks)
}
