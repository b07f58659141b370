package cli

import (
	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/problem"
)

// root lists every command, under its heading in the help.
func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "ecluse",
		Short: "Run hooks through durable queues that keep to a provider's quota",
		Example: `  ecluse init                 # write a starter ecluse.yaml
  ecluse backfill --max 10    # run its hooks over recent commits
  ecluse serve                # run them on every push and on schedule`,
		Version:       buildVersion().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Set up", c.initCommand(), c.checkCommand(), c.serveCommand())
	addGroup(root, "Run",
		c.backfillCommand(),
		c.runCommand(),
		c.submitCommand(),
		c.pushCommand(),
	)
	addGroup(root, "Look",
		c.jobsCommand(),
		c.showCommand(),
		c.logsCommand(),
		c.watchCommand(),
		c.searchCommand(),
	)
	addGroup(root, "Steer",
		c.cancelCommand(),
		c.retryCommand(),
		c.resumeCommand(),
		c.queueCommand(),
		c.scheduleCommand(),
	)
	addGroup(root, "Operate",
		c.alertsCommand(),
		c.sheetCommand(),
		c.auditCommand(),
		c.tokenCommand(),
		c.backupCommand(),
		c.migrateCommand(),
	)
	root.AddCommand(c.versionCommand())
	root.InitDefaultCompletionCmd()
	c.options.register(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// takes accepts from least to most arguments; a negative most means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return problem.New(problem.Invalid, "an argument is missing: the form is %q", command.UseLine())
		case most >= 0 && len(args) > most:
			return problem.New(problem.Invalid, "%q is one argument too many: the form is %q", args[most], command.UseLine())
		}
		return nil
	}
}
