package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) cancelCommand() *cobra.Command {
	var (
		flags  selectionFlags
		follow following
	)
	command := &cobra.Command{
		Use:   "cancel [ID...]",
		Short: "Stop jobs for good",
		Long: `Stop jobs for good. Choose them by the ids of jobs or batches, or with filters.

A queued job never starts. A running one is stopped, and then its hook's
on_cancel runs. With no server, this command waits for those clean-ups.`,
		Example: `  ecluse cancel jdo4k2v9xq1mz
  ecluse cancel bdo4k2v9xq1mz --reason "wrong branch"
  ecluse cancel --hook reindex --since 1h --dry-run`,
	}
	command.RunE = c.working(&follow, func(ctx context.Context, conn *connection, args []string) error {
		selections, err := c.selections(ctx, conn, &flags, args)
		if err != nil {
			return err
		}
		began := time.Now()
		sum, err := cancelAll(ctx, conn, selections)
		if err != nil {
			return err
		}
		err = c.result(sum, func() { c.describeCancellation(sum, flags.dryRun) })
		if err != nil || flags.dryRun || !conn.works {
			return err
		}
		w, err := windingDown(ctx, conn, selections, sum, began)
		if err != nil {
			return err
		}
		return c.awaitCleanUps(ctx, conn, follow.timeout, w)
	})
	flags.register(c, command)
	follow.register(command)
	return command
}

func cancelAll(ctx context.Context, s service.Service, selections []service.Selection) (sum job.Cancellation, err error) {
	for _, selection := range selections {
		done, err := s.Cancel(ctx, selection)
		if err != nil {
			return sum, err
		}
		sum.Removed += done.Removed
		sum.Stopping += done.Stopping
		sum.Finished += done.Finished
	}
	if sum == (job.Cancellation{}) {
		err = explainNoMatch(ctx, s, selections[0].Filter)
	}
	return sum, err
}

func (c *cli) describeCancellation(sum job.Cancellation, dryRun bool) {
	switch total := count(sum.Removed+sum.Stopping, "job"); {
	case sum.Removed+sum.Stopping == 0:
		c.stdout.Print("No queued or running job matches.")
	case dryRun:
		c.stdout.Print("Would cancel ", terminal.Bold.Of(total), ": ",
			terminal.Join(", ", some(sum.Removed, "queued"), some(sum.Stopping, "running")), ". This was a dry run.")
	default:
		c.stdout.Print("Cancelled ", terminal.Bold.Of(total), ": ",
			terminal.Join(", ", some(sum.Removed, "removed from the queue"), some(sum.Stopping, "being stopped")), ".")
	}
	if sum.Finished > 0 {
		c.stdout.Print(count(sum.Finished, "job"), " had already finished.")
	}
}

// windingDown finds the jobs that a cancel is stopping, and the clean-ups that it has caused.
func windingDown(ctx context.Context, s service.Service, selections []service.Selection, sum job.Cancellation, began time.Time) (*work, error) {
	w := newWork(nil, nil)
	for _, selection := range selections {
		// In this order, a job that moves on between the two is not missed.
		stopping, stopped := selection.Filter, selection.Filter
		stopping.States = []job.State{job.Cancelling}
		stopped.States, stopped.Partial = []job.State{job.Cancelled}, true
		for _, filter := range []job.Filter{stopping, stopped} {
			for j, err := range jobsMatching(ctx, s, filter).items(0) {
				if err != nil {
					return nil, err
				}
				if !j.State.Ended() && sum.Stopping > 0 || !j.EndedAt.Before(began) {
					w.jobs[j.ID] = j
					w.see(j)
				}
			}
		}
	}
	return w, nil
}

func (c *cli) awaitCleanUps(ctx context.Context, conn *connection, timeout time.Duration, w *work) error {
	stopped, err := c.await(ctx, conn, timeout, w)
	if err != nil {
		return err
	}
	var failed []job.Job
	cleanUps := map[job.ID]job.Job{}
	for _, j := range oldestFirst(w.jobs) {
		if j.Trigger == job.TriggerOnCancel {
			cleanUps[j.ID] = j
			if j.State == job.Failed {
				failed = append(failed, j)
			}
		}
	}
	if len(cleanUps) > 0 {
		c.stderr.Print("Clean-ups: ", tallyOf(tallyJobs(cleanUps)), ".")
	}
	if err := c.reportFailures(context.WithoutCancel(ctx), conn, c.stderr, failed, int64(len(failed))); err != nil {
		return err
	}
	if stopped != "" {
		c.stderr.Print(terminal.Yellow.Of(stopped), ` The cancel stands. What is left of its clean-ups waits for "ecluse serve" or "ecluse resume".`)
	}
	if stopped != "" || len(failed) > 0 {
		return errReported
	}
	return nil
}
