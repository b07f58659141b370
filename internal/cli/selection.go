package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// selectionFlags choose the jobs to cancel or retry.
type selectionFlags struct {
	filterFlags
	limit  int
	dryRun bool
	reason string
}

func (f *selectionFlags) register(c *cli, command *cobra.Command) {
	f.filterFlags.register(c, command)
	command.Flags().Var(countFlag{&f.limit}, "limit", "only the newest so many of the jobs selected")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "count the jobs and change nothing")
	registerReason(command, &f.reason)
}

// selections makes one selection for each batch named and one for all the
// jobs named, or else one from the flags. Every id is known to exist.
func (c *cli) selections(ctx context.Context, conn *connection, f *selectionFlags, args []string) ([]service.Selection, error) {
	batches, jobs, err := parseIDs(args...)
	if err != nil {
		return nil, err
	}
	scope, err := c.scope(ctx, conn)
	if err != nil {
		return nil, err
	}
	filter, err := f.filter(c.options.project, scope.zone)
	switch {
	case err != nil:
		return nil, err
	case len(args) == 0 && filter.Empty():
		return nil, problem.New(problem.Invalid, "say which jobs: give ids, or a filter such as --batch, --hook or --state")
	case len(batches) > 0 && filter.Batch != 0:
		return nil, problem.New(problem.Invalid, "name a batch as an argument or with --batch, not both")
	case f.limit > 0 && len(batches)+min(len(jobs), 1) > 1:
		return nil, problem.New(problem.Invalid, "--limit applies to one batch at a time")
	}
	var selections []service.Selection
	add := func(filter job.Filter) {
		selections = append(selections, service.Selection{Filter: filter, Limit: f.limit, DryRun: f.dryRun, Reason: f.reason})
	}
	if len(args) == 0 {
		add(scope.within(filter))
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(batches))) {
		if _, err := conn.Batch(ctx, id); err != nil {
			return nil, err
		}
		narrowed := filter
		narrowed.Batch = id
		add(narrowed)
	}
	for _, id := range jobs {
		if _, err := conn.Job(ctx, id); err != nil {
			return nil, err
		}
	}
	if filter.IDs = jobs; len(jobs) > 0 {
		add(filter)
	}
	return selections, nil
}
