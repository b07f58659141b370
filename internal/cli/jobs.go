package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) jobsCommand() *cobra.Command {
	var (
		flags filterFlags
		list  listFlags
	)
	command := &cobra.Command{
		Use:   "jobs",
		Short: "List jobs, newest first",
		Example: `  ecluse jobs --state failed --since 2d
  ecluse jobs --batch bdo4k2v9xq1mz --limit 0
  ecluse jobs --partial --json    # what a clean-up hook has to work through`,
		Args: takes(0, 0),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, _ []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		filter, err := flags.filter(c.options.project, scope.zone)
		if err != nil {
			return err
		}
		filter = scope.within(filter)
		jobs := jobsMatching(ctx, conn, filter)
		if found, err := jobs.first(1); err != nil {
			return err
		} else if len(found) == 0 {
			if err := explainNoMatch(ctx, conn, filter); err != nil {
				return err
			}
		}
		return c.printList(jobs, list, "jobs", func(jobs []job.Job) *terminal.Table {
			return jobTable(jobs, filter.Partial)
		})
	})
	flags.register(c, command)
	list.register(command)
	return command
}

func jobTable(jobs []job.Job, partial bool) *terminal.Table {
	table := &terminal.Table{Header: []string{"ID", "PROJECT", "HOOK", "STATE", "AGE", "FOLLOW-UP", "ABOUT", "OUTCOME"}, IfVaried: "PROJECT"}
	for _, j := range jobs {
		var followUp terminal.Line
		if partial {
			followUp = terminal.Plain.Of("none")
			if j.FollowUp != nil {
				followUp = terminal.Plain.Of(stateOf(j.FollowUp.State), " ", j.FollowUp.Hook)
			}
		}
		table.Add(j.ID, j.Project, j.Hook, stateOf(j.State), roughly(time.Since(j.CreatedAt)), followUp, titleOf(j), terminal.Faint.Of(newsOf(j).String()))
	}
	return table
}
