package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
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
	if err := requireProject(ctx, s, filter.Project); err != nil || filter.Hook == "" {
		return err
	}
	loaded, err := s.Projects(ctx, service.ProjectsRequest{})
	var hooks []string
	for _, project := range loaded {
		for _, hook := range project.Hooks {
			if filter.Project == "" || filter.Project == project.Name {
				hooks = append(hooks, hook.Name)
			}
		}
	}
	if err == nil && !slices.Contains(hooks, filter.Hook) {
		return unknown("hook", filter.Hook, hooks)
	}
	return err
}
