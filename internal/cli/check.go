package cli

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/terminal"
)

type checked struct {
	Valid    bool             `json:"valid"`
	Projects []checkedProject `json:"projects"`
	Mistakes config.Mistakes  `json:"mistakes"`
}

type checkedProject struct {
	Name   string   `json:"name"`
	File   string   `json:"file"`
	Repos  []string `json:"repos"`
	Queues []string `json:"queues"`
	Hooks  []string `json:"hooks"`
}

func (c *cli) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Report every mistake in a project file",
		Long: `Report every mistake in a project file, each with its line. An environment variable
that the file names and that is not set is a mistake too, and so is a repo's folder
that does not exist. Nothing is run or stored.`,
		Example: `  ecluse check
  ecluse check projects/ --json`,
		RunE: func(_ *cobra.Command, args []string) error {
			options := c.options
			if len(args) > 0 {
				options.configs = slices.Concat(c.typed.configs, args)
			}
			outcome, err := check(options.loadProjects())
			if err != nil {
				return err
			}
			err = c.result(outcome, func() {
				for _, p := range outcome.Projects {
					c.stdout.Print(terminal.Green.Of("✓ "), terminal.Bold.Of(p.Name), " is valid: ",
						count(len(p.Repos), "repo"), ", ", count(len(p.Queues), "queue"), ", ", count(len(p.Hooks), "hook"),
						terminal.Faint.Of(" (", p.File, ")"))
				}
			})
			if err != nil || outcome.Valid {
				return err
			}
			return &problem.Error{Kind: problem.Invalid, Err: outcome.Mistakes}
		},
	}
}

func check(projects []*config.Project, loading error) (checked, error) {
	outcome := checked{Projects: []checkedProject{}, Mistakes: config.Mistakes{}}
	failures := []error{loading}
	for _, p := range projects {
		if err := p.Check(); err != nil {
			failures = append(failures, err)
		} else {
			outcome.Projects = append(outcome.Projects, checkedProject{p.Name, p.File, sortedKeys(p.Repos), sortedKeys(p.Queues), sortedKeys(p.Hooks)})
		}
	}
	for _, err := range failures {
		mistakes, ok := errors.AsType[config.Mistakes](err)
		if err != nil && !ok {
			return outcome, err
		}
		outcome.Mistakes = append(outcome.Mistakes, mistakes...)
	}
	outcome.Valid = len(outcome.Mistakes) == 0
	return outcome, nil
}

func sortedKeys[T any](section map[string]T) []string {
	return orEmpty(slices.Sorted(maps.Keys(section)))
}
