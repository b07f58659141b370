package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
)

func (c *cli) resumeCommand() *cobra.Command {
	var follow following
	command := &cobra.Command{
		Use:   "resume BATCH",
		Short: "Carry on with an interrupted batch",
		Long: `Carry on with a batch that was interrupted, timed out or detached, and follow it
to its end. A server does this by itself.`,
		Example: `  ecluse resume bdo4k2v9xq1mz`,
		Args:    takes(1, 1),
	}
	command.RunE = c.working(&follow, func(ctx context.Context, conn *connection, args []string) error {
		id, err := job.ParseBatchID(args[0])
		if err != nil {
			return err
		}
		batch, err := conn.Resume(ctx, id)
		if err != nil {
			return err
		}
		w := workOf(batch)
		return c.follow(ctx, conn, follow, w, c.reportOne(conn, w, id))
	})
	follow.registerTimeout(command)
	return command
}
