package local

import (
	"cmp"
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

const maxReasonBytes = 1000

// ChangeBy is a change that the caller in ctx is making now.
func ChangeBy(ctx context.Context, tx *engine.Tx, reason string) store.Change {
	return store.Change{By: cmp.Or(service.CallerOf(ctx).Name, "program"), At: tx.Now, Reason: reason}
}

// Record adds an entry to the audit log, in the name of the caller in ctx.
func Record(ctx context.Context, tx *engine.Tx, entry service.AuditEntry) error {
	if len(entry.Reason) > maxReasonBytes {
		return problem.InField("reason", problem.New(problem.Invalid, "a reason has at most %d bytes", maxReasonBytes))
	}
	change := store.AuditEntry{
		Change: ChangeBy(ctx, tx, entry.Reason), Project: entry.Project, Action: entry.Action, Subject: entry.Subject, Detail: entry.Detail,
	}
	tx.AddAudit(change)
	tx.NoteChange(change)
	return nil
}

// Audit implements service.Auditor.
func (s *Service) Audit(ctx context.Context, filter service.AuditFilter, page service.Page) (service.List[service.AuditEntry], error) {
	return paged(ctx, s.store, page, filter.Until, func(v *store.View, until time.Time, limit int) (entries []service.AuditEntry) {
		for _, e := range v.Audit(filter.Project, filter.Since, until, limit) {
			entries = append(entries, service.AuditEntry{
				Change: service.Change(e.Change), Project: e.Project, Action: e.Action, Subject: e.Subject, Detail: e.Detail,
			})
		}
		return entries
	}, func(e service.AuditEntry) time.Time { return e.At })
}
