package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/config"
)

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(name, complete) // fails only for a flag that does not exist
}

func oneOf[T ~string](choices []T) cobra.CompletionFunc {
	return cobra.FixedCompletions(names(choices), cobra.ShellCompDirectiveNoFileComp)
}

// firstArgument completes the first argument, and leaves any other to the shell.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return complete(command, args, typed)
	}
}

func (c *cli) completeHooks(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return c.namesInFiles(func(p *config.Project) map[string]*config.Hook { return p.Hooks })
}

func (c *cli) completeQueues(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return c.namesInFiles(func(p *config.Project) map[string]*config.Queue { return p.Queues })
}

// namesInFiles reads the project files alone: a key press opens no store and calls no server.
func (c *cli) namesInFiles[T any](section func(*config.Project) map[string]T) ([]string, cobra.ShellCompDirective) {
	projects, _ := c.options.withEnvironment().loadProjects() // a bad file has no names to offer
	var found []string
	for _, project := range projects {
		found = slices.AppendSeq(found, maps.Keys(section(project)))
	}
	slices.Sort(found)
	return slices.Compact(found), cobra.ShellCompDirectiveNoFileComp
}
