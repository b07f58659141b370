package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) retryCommand() *cobra.Command {
	var (
		flags  selectionFlags
		follow following
	)
	command := &cobra.Command{
		Use:   "retry [ID...]",
		Short: "Run failed jobs again",
		Long: `Run failed jobs again, and follow them to their end. Choose them by the ids of
jobs or batches, or with filters.

A cancelled job runs again only when its own id is given, or --state cancelled.`,
		Example: `  ecluse retry bdo4k2v9xq1mz
  ecluse retry --hook reindex --since 1d --reason "the indexer is back"
  ecluse retry --batch bdo4k2v9xq1mz --state failed,cancelled --dry-run`,
	}
	command.RunE = c.working(&follow, func(ctx context.Context, conn *connection, args []string) error {
		selections, err := c.selections(ctx, conn, &flags, args)
		if err != nil {
			return err
		}
		revival, err := retryAll(ctx, conn, selections)
		if err != nil {
			return err
		}
		if flags.dryRun || revival.Retried == 0 {
			return c.result(revival, func() { describeRevival(c.stdout, revival, flags.dryRun) })
		}
		describeRevival(c.stderr, revival, false)
		w := newWork(revival.Batches, revival.Jobs)
		w.since = revival.At
		return c.follow(ctx, conn, follow, w, func(ctx context.Context) error {
			if c.options.json {
				return c.printJSON(revival)
			}
			return c.reportWork(ctx, conn, w)
		})
	})
	flags.register(c, command)
	follow.register(command)
	return command
}

func retryAll(ctx context.Context, s service.Service, selections []service.Selection) (sum job.Revival, err error) {
	for _, selection := range selections {
		revival, err := s.Retry(ctx, selection)
		if err != nil {
			return sum, err
		}
		sum.At = cmp.Or(sum.At, revival.At)
		sum.Retried += revival.Retried
		sum.CleaningUp += revival.CleaningUp
		sum.Batches, sum.Jobs = append(sum.Batches, revival.Batches...), append(sum.Jobs, revival.Jobs...)
	}
	slices.Sort(sum.Batches)
	if sum.Batches = slices.Compact(sum.Batches); sum.Retried+sum.CleaningUp == 0 {
		err = explainNoMatch(ctx, s, selections[0].Filter)
	}
	return sum, err
}

func describeRevival(to *terminal.Writer, revival job.Revival, dryRun bool) {
	switch {
	case revival.Retried+revival.CleaningUp == 0:
		to.Print("No failed job matches. Cancelled ones run again with ", terminal.Cyan.Of("--state cancelled"), ".")
	case dryRun:
		to.Print("Would queue ", terminal.Bold.Of(count(revival.Retried, "job")), " again. This was a dry run.")
	default:
		to.Print("Queued ", terminal.Bold.Of(count(revival.Retried, "job")), " again.")
	}
	if revival.CleaningUp > 0 {
		to.Print("Left alone until their clean-up has ended: ", count(revival.CleaningUp, "job"), ".")
	}
}
