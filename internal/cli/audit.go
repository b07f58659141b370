package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) auditCommand() *cobra.Command {
	var (
		window window
		list   listFlags
	)
	command := &cobra.Command{
		Use:   "audit",
		Short: "List who changed, cancelled or retried what, and why",
		Example: `  ecluse audit --since 7d
  ecluse audit --project docs --json`,
		Args: takes(0, 0),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, _ []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		filter := service.AuditFilter{Project: c.options.project}
		if filter.Since, filter.Until, err = window.bounds(scope.zone); err != nil {
			return err
		}
		entries := func(page service.Page) (service.List[service.AuditEntry], error) {
			return conn.Audit(ctx, filter, page)
		}
		return printList(c, entries, list, "entries", func(entries []service.AuditEntry) *terminal.Table {
			return auditTable(entries, scope.zone)
		})
	})
	window.register(command)
	list.register(command)
	return command
}

func auditTable(entries []service.AuditEntry, zone *time.Location) *terminal.Table {
	table := &terminal.Table{Header: []string{"WHEN", "WHO", "PROJECT", "ACTION", "SUBJECT", "DETAIL"}, Whole: true}
	mixed := slices.ContainsFunc(entries, func(e service.AuditEntry) bool { return e.Project != entries[0].Project })
	for _, entry := range entries {
		if !mixed {
			entry.Project = ""
		}
		table.Add(stamp(entry.At, zone), entry.By, entry.Project, entry.Action, entry.Subject, terminal.Join(dot, entry.Detail, terminal.Yellow.Of(entry.Reason)))
	}
	return table
}
