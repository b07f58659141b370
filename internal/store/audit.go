package store

import (
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

// AuditEntry is one thing that an operator did. No two have the same time.
type AuditEntry struct {
	Change
	Project, Action, Subject, Detail string
}

// Public is the entry as users see it.
func (e *AuditEntry) Public() service.AuditEntry {
	return service.AuditEntry{Change: service.Change(e.Change), Project: e.Project, Action: e.Action, Subject: e.Subject, Detail: e.Detail}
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
	return v.auditWhere(where.text+" ORDER BY id DESC LIMIT ?", append(where.args, limit)...)
}

func (v *View) auditWhere(condition string, args ...any) []AuditEntry {
	return v.list(func(e *AuditEntry) []any {
		return []any{moment(&e.At), &e.Project, &e.By, &e.Action, &e.Subject, &e.Detail, &e.Reason}
	}, "SELECT id, project, actor, action, subject, detail, reason FROM audit WHERE "+condition, args...)
}
