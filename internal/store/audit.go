package store

import "time"

// AuditEntry is one thing that an operator did. No two have the same time.
type AuditEntry struct {
	Change
	Project, Action, Subject, Detail string
}

// AddAudit records an entry, as made now.
func (tx *Tx) AddAudit(e AuditEntry) {
	tx.send("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)", tx.NewID(), e.Project, e.By, e.Action, e.Subject, e.Detail, e.Reason)
}

// Audit lists the newest entries from since and before until, of one project or of all.
func (v *View) Audit(project string, since, until time.Time, limit int) []AuditEntry {
	if until.IsZero() {
		until = Never()
	}
	where := conditions{}.and("id >= ? AND id < ?", stamp(since), stamp(until)).ifSet("project = ?", project)
	return list(v, func(e *AuditEntry) []any {
		return []any{moment(&e.At), &e.Project, &e.By, &e.Action, &e.Subject, &e.Detail, &e.Reason}
	}, "SELECT id, project, actor, action, subject, detail, reason FROM audit WHERE "+where.text+" ORDER BY id DESC LIMIT ?",
		append(where.args, limit)...)
}
