package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) backfillCommand() *cobra.Command {
	var (
		request service.BackfillRequest
		most    = 50
		follow  following
	)
	command := &cobra.Command{
		Use:   "backfill",
		Short: "Run push hooks over recent commits",
		Long: `Run push hooks over recent commits, oldest first, as if each had been pushed.

A commit that a hook has done, or has in hand, is skipped. So after a crash or a
failure, the same command finishes the work.`,
		Example: `  ecluse backfill                        # the last 7 days, 50 commits at most
  ecluse backfill --since all --max 0 --dry-run
  ecluse backfill --since 2027-01-04 --hook reindex --branch main`,
		Args: takes(0, 0),
	}
	command.RunE = c.working(&follow, func(ctx context.Context, conn *connection, _ []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		request.Project, request.Max = scope.Name, &most
		c.stderr.Live(terminal.Faint.Of("Reading commits…"))
		backfill, err := conn.Backfill(ctx, request)
		c.stderr.Live()
		if err != nil {
			return err
		}
		if request.DryRun {
			return c.result(backfill.Plan, func() { c.printPlan(backfill.Plan, request, scope.zone) })
		}
		describePlan(c.stderr, backfill.Plan, request, scope.zone)
		return c.followBackfill(ctx, conn, follow, backfill)
	})
	flags := command.Flags()
	flags.StringVar(&request.Since, "since", "", "start of the window: a `time` such as 30d or 2027-01-04, or all (default 7d)")
	flags.StringVar(&request.Until, "until", "", "end of the window: a `time` (default now)")
	flags.Var(countFlag{&most}, "max", "newest commits to take for each repo and hook; 0 for no cap")
	flags.StringSliceVar(&request.Repos, "repo", nil, "only the repos with these `names`")
	flags.StringArrayVar(&request.Branches, "branch", nil, "`name` of a branch to read in place of the default one; may be repeated")
	flags.BoolVar(&request.AllBranches, "all-branches", false, "read every branch")
	flags.StringSliceVar(&request.Hooks, "hook", nil, "only the hooks with these `names`")
	flags.BoolVar(&request.Force, "force", false, "run commits again that a hook has already done")
	flags.BoolVar(&request.DryRun, "dry-run", false, "print the plan and queue nothing")
	follow.register(command)
	command.MarkFlagsMutuallyExclusive("branch", "all-branches")
	completeFlag(command, "hook", c.completeHooks)
	return command
}

func (c *cli) followBackfill(ctx context.Context, conn *connection, follow following, backfill service.Backfill) error {
	own := backfill.Batch
	w := newWork(backfill.Resumed, nil)
	// What had failed in an earlier batch is queued again in this one.
	w.batches[own.ID], w.since = *own, own.CreatedAt
	for _, id := range backfill.Resumed {
		c.stderr.Print("Carrying on with batch ", id, ", which has some of these commits in hand.")
	}
	return c.followNew(ctx, conn, follow, w, own.ID, func(ctx context.Context) error {
		if !c.options.json {
			return c.reportWork(ctx, conn, w)
		}
		resumed := slices.DeleteFunc(oldestFirst(w.batches), func(b job.Batch) bool { return b.ID == own.ID })
		return c.printJSON(struct {
			job.Batch
			Plan    service.Plan `json:"plan"`
			Resumed []job.Batch  `json:"resumed"`
		}{w.batches[own.ID], backfill.Plan, resumed})
	})
}
