package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	maxReasonBytes = 1000
	// byProgram is the author of what a Go program does through the library.
	byProgram = "program"
)

// ChangeBy is a change that the caller in ctx is making now.
func ChangeBy(ctx context.Context, tx *engine.Tx, reason string) store.Change {
	return store.Change{By: authorName(service.CallerOf(ctx), tx.View), At: tx.Now, Reason: reason}
}

// authorName is the token's name or, for an admin, that of the user. It marks a
// user who could otherwise be taken for another author.
func authorName(caller service.Caller, v *store.View) string {
	user := caller.User
	if caller.Role != service.Admin || user == "" {
		return cmp.Or(caller.Name, byProgram)
	}
	if checkName(user) != nil || slices.ContainsFunc(v.Tokens(), func(t store.Token) bool { return strings.EqualFold(t.Name, user) }) {
		return fmt.Sprintf("user %.*q", maxNameBytes, user)
	}
	return user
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

// Audit implements service.Auditor. An entry that moves to the archive meanwhile is listed once.
func (s *Service) Audit(ctx context.Context, filter service.AuditFilter, page service.Page) (service.List[service.AuditEntry], error) {
	return pageOf(page, filter.Until, func(until time.Time, limit int) ([]service.AuditEntry, error) {
		stored, err := s.store.Get(ctx, func(v *store.View) []store.AuditEntry { return v.Audit(filter.Project, filter.Since, until, limit) })
		if err != nil {
			return nil, err
		}
		if filter.Until = until; len(stored) == limit {
			filter.Since = stored[limit-1].At
		}
		entries, err := s.archive.Audit(ctx, filter, limit)
		for _, entry := range stored {
			entries = append(entries, entry.Public())
		}
		slices.SortFunc(entries, func(a, b service.AuditEntry) int { return b.At.Compare(a.At) })
		return slices.CompactFunc(entries, func(a, b service.AuditEntry) bool { return a.At.Equal(b.At) }), err
	}, func(e service.AuditEntry) time.Time { return e.At })
}
