package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) watchCommand() *cobra.Command {
	var follow following
	command := &cobra.Command{
		Use:   "watch ID",
		Short: "Follow a job or a batch to its end",
		Long: `Follow a job or a batch to its end, across any restart of the server, and report
on it. Watching runs nothing, and Ctrl-C stops nothing but the watching.`,
		Example: `  ecluse watch bdo4k2v9xq1mz
  ecluse watch jdo4k2v9xq1mz --timeout 5m --json | jq .result`,
		Args: takes(1, 1),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		batches, jobs, err := parseIDs(args...)
		if err != nil {
			return err
		}
		w := newWork(batches, jobs)
		if err := w.refresh(ctx, conn); err != nil {
			return err
		}
		if tally := w.tally(); conn.local() && tally.Running == 0 && tally.Queued > 0 {
			c.stderr.Print(terminal.Faint.Of(`No server is running. Unless another command has this in hand, it waits for "ecluse serve" or "ecluse resume".`))
		}
		if len(batches) > 0 {
			return c.follow(ctx, conn, follow, w, c.reportOne(conn, w, batches[0]))
		}
		return c.follow(ctx, conn, follow, w, func(ctx context.Context) error { return c.showJob(ctx, conn, jobs[0]) })
	})
	follow.registerTimeout(command)
	return command
}
