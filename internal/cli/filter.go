package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// filterFlags select jobs, for jobs, cancel and retry.
type filterFlags struct {
	window
	hook, trigger, batch string
	states               []string
	partial              bool
}

func (f *filterFlags) register(c *cli, command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.hook, "hook", "", "only jobs of the hook with this `name`")
	flags.StringVar(&f.trigger, "trigger", "", "only jobs made by this `trigger`: "+strings.Join(names(job.Triggers()), ", "))
	flags.StringSliceVar(&f.states, "state", nil, "only jobs in these `states`: "+strings.Join(names(job.States()), ", "))
	flags.StringVar(&f.batch, "batch", "", "only jobs of the batch with this `id`")
	flags.BoolVar(&f.partial, "partial", false, "only jobs that failed or were cancelled after an attempt had started")
	f.window.register(command)
	completeFlag(command, "hook", c.completeHooks)
	completeFlag(command, "trigger", oneOf(job.Triggers()))
	completeFlag(command, "state", oneOf(job.States()))
}

// filter reads the flags alone: it names a project only if --project does.
func (f *filterFlags) filter(project string, zone *time.Location) (filter job.Filter, err error) {
	filter = job.Filter{Project: project, Hook: f.hook, Partial: f.partial}
	if filter.Since, filter.Until, err = f.bounds(zone); err != nil {
		return filter, err
	}
	if f.trigger != "" {
		if filter.Trigger, err = choose("trigger", f.trigger, job.Triggers()); err != nil {
			return filter, err
		}
	}
	for _, text := range f.states {
		state, err := choose("state", text, job.States())
		if err != nil {
			return filter, err
		}
		filter.States = append(filter.States, state)
	}
	if f.batch != "" {
		filter.Batch, err = job.ParseBatchID(f.batch)
	}
	return filter, err
}

// within narrows a filter to the project at hand. An id names its own project.
func (s scope) within(filter job.Filter) job.Filter {
	if filter.Batch == 0 && len(filter.IDs) == 0 {
		filter.Project = s.Name
	}
	return filter
}

// explainNoMatch fails when a filter matched nothing because it names
// something that does not exist. Jobs may outlive their hook and project, so
// this is asked only afterwards.
func explainNoMatch(ctx context.Context, s service.Service, filter job.Filter) error {
	if filter.Batch != 0 {
		if _, err := s.Batch(ctx, filter.Batch); err != nil {
			return err
		}
	}
	if past, err := jobsMatching(ctx, s, job.Filter{Project: filter.Project, Hook: filter.Hook}).first(1); err != nil || len(past) > 0 {
		return err
	}
	loaded, err := s.Projects(ctx)
	if err != nil {
		return err
	}
	var projects, hooks []string
	for _, project := range loaded {
		projects = append(projects, project.Name)
		hooks = append(hooks, scope{Project: project}.hookNames()...)
	}
	if filter.Project != "" && !slices.Contains(projects, filter.Project) {
		return unknown("project", filter.Project, projects)
	}
	if filter.Hook != "" && !slices.Contains(hooks, filter.Hook) {
		return unknown("hook", filter.Hook, hooks)
	}
	return nil
}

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
func (c *cli) selections(ctx context.Context, s service.Service, f *selectionFlags, args []string) ([]service.Selection, error) {
	batches, jobs, err := parseIDs(args...)
	if err != nil {
		return nil, err
	}
	scope, err := c.scope(ctx, s)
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
		if _, err := s.Batch(ctx, id); err != nil {
			return nil, err
		}
		narrowed := filter
		narrowed.Batch = id
		add(narrowed)
	}
	for _, id := range jobs {
		if _, err := s.Job(ctx, id); err != nil {
			return nil, err
		}
	}
	if filter.IDs = jobs; len(jobs) > 0 {
		add(filter)
	}
	return selections, nil
}
