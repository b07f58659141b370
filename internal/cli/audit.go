package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) auditCommand() *cobra.Command {
	var (
		flags        filterFlags
		list         listFlags
		jobs, export bool
	)
	command := &cobra.Command{
		Use:   "audit",
		Short: "List who changed what and why, or read the archive of old jobs",
		Example: `  ecluse audit --since 7d
  ecluse audit --jobs --hook reindex --state failed
  ecluse audit --export --since 2027-01-01 --until 2027-02-01 > january.jsonl`,
		Args: takes(0, 0),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, _ []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		filter, err := flags.filter(c.options.project, scope.zone)
		switch {
		case err != nil:
			return err
		case export && command.Flags().Changed("limit"):
			return problem.New(problem.Invalid, "an export takes no --limit: narrow it with --since, --until or another filter")
		case export:
			return c.exportArchive(ctx, conn, filter)
		case jobs:
			archived := func(page service.Page) (service.List[job.Job], error) { return conn.ArchivedJobs(ctx, filter, page) }
			return c.printList(archived, list, "archived jobs", func(jobs []job.Job) *terminal.Table { return jobTable(jobs, filter.Partial) })
		case filter.Hook != "" || filter.Trigger != "" || len(filter.States) > 0 || filter.Batch != 0 || filter.Partial:
			return problem.New(problem.Invalid, "that filter is for archived jobs: add --jobs or --export")
		}
		entries := func(page service.Page) (service.List[service.AuditEntry], error) {
			return conn.Audit(ctx, service.AuditFilter{Project: filter.Project, Since: filter.Since, Until: filter.Until}, page)
		}
		return c.printList(entries, list, "entries", func(entries []service.AuditEntry) *terminal.Table {
			return auditTable(entries, scope.zone)
		})
	})
	command.Flags().BoolVar(&jobs, "jobs", false, "list the jobs that have moved to the archive")
	command.Flags().BoolVar(&export, "export", false, "print archived jobs whole, with their logs, as JSON Lines")
	flags.register(c, command)
	list.register(command)
	return command
}

func (c *cli) exportArchive(ctx context.Context, s service.Service, filter job.Filter) error {
	lines, err := s.ExportArchive(ctx, filter)
	if err != nil {
		return err
	}
	defer lines.Close()
	if _, err := io.Copy(c.exactStdout(), lines); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}

func auditTable(entries []service.AuditEntry, zone *time.Location) *terminal.Table {
	table := &terminal.Table{Header: []string{"WHEN", "WHO", "PROJECT", "ACTION", "SUBJECT", "DETAIL"}, IfVaried: "PROJECT", Whole: true}
	for _, entry := range entries {
		table.Add(stamp(entry.At, zone), entry.By, entry.Project, entry.Action, entry.Subject, terminal.Join(dot, entry.Detail, terminal.Yellow.Of(entry.Reason)))
	}
	return table
}
