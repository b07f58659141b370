package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) queueCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "queue",
		Short: "Show and change live limits",
		Long: `Show and change live limits. A change is stored with who, when and why, and lasts
until it is reset or the file's value changes.`,
		Example: `  ecluse queue list
  ecluse queue set indexer --concurrency 2 --reason "the provider is slow today"`,
	}
	command.AddCommand(
		c.queueListCommand(),
		c.queueSetCommand(),
		c.queueChangeCommand("pause", "Start nothing more on a queue; running jobs finish", service.Queues.PauseQueue),
		c.queueChangeCommand("resume", "Lift a pause or a hold", service.Queues.ResumeQueue),
		c.queueChangeCommand("reset", "Go back to the file's limits, and forget the learned pace", service.Queues.ResetQueue),
	)
	return command
}

func (c *cli) queueListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List queues with their limits, and why any waits",
		Example: `  ecluse queue list --json | jq '.[] | {name, queued}'`,
		Args:    takes(0, 0),
		RunE: c.connected(func(ctx context.Context, conn *connection, _ []string) error {
			if err := requireProject(ctx, conn, c.options.project); err != nil {
				return err
			}
			queues, err := conn.Queues(ctx, c.options.project)
			if err != nil {
				return err
			}
			return c.result(orEmpty(queues), func() {
				for i, queue := range queues {
					if i > 0 {
						c.stdout.Print()
					}
					c.printQueue(queue)
				}
			})
		}),
	}
}

func (c *cli) queueSetCommand() *cobra.Command {
	settings := map[gate.Setting]string{}
	command := c.queueChangeCommand("set", "Override some of a queue's limits",
		func(queues service.Queues, ctx context.Context, change service.QueueChange) (service.Queue, error) {
			if change.Settings = settings; len(settings) == 0 {
				return service.Queue{}, problem.New(problem.Invalid, "say what to change, such as --concurrency 2 or --min-delay 500ms")
			}
			return queues.SetQueue(ctx, change)
		})
	command.Example = `  ecluse queue set indexer --concurrency 2 --min-delay 500ms --reason "too many 429s"
  ecluse queue set openai --rate 300/1m --rate 5000/1d --budget none`
	usage := map[gate.Setting]string{
		gate.SettingConcurrency:    "`number` of jobs that may run at once",
		gate.SettingMinDelay:       "least `duration` between two starts, or none",
		gate.SettingRate:           "starts in any window, as a `rate` such as 500/1m, or none; may be repeated",
		gate.SettingBudget:         "cost in any window, as a `rate` such as 200000/1m, or none; may be repeated",
		gate.SettingKeyConcurrency: "`number` of jobs with one key that may run at once, or none",
		gate.SettingKeyMinDelay:    "least `duration` between two starts with one key, or none",
		gate.SettingAdaptive:       "whether to slow down when the provider pushes back: `true|false`",
	}
	for _, setting := range gate.Settings() {
		command.Flags().Func(strings.NewReplacer("_", "-", ".", "-").Replace(string(setting)), usage[setting], func(value string) error {
			if earlier := settings[setting]; earlier != "" && (setting == gate.SettingRate || setting == gate.SettingBudget) {
				value = earlier + ", " + value
			}
			settings[setting] = value
			return nil
		})
	}
	return command
}

type queueChanger func(service.Queues, context.Context, service.QueueChange) (service.Queue, error)

func (c *cli) queueChangeCommand(verb, short string, apply queueChanger) *cobra.Command {
	var change service.QueueChange
	command := &cobra.Command{
		Use:               verb + " QUEUE",
		Short:             short,
		Example:           fmt.Sprintf("  ecluse queue %s indexer --reason \"planned maintenance\"\n  ecluse queue %[1]s other/openai", verb),
		Args:              takes(1, 1),
		ValidArgsFunction: firstArgument(c.completeQueues),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		var qualified bool
		if change.Project, change.Queue, qualified = strings.Cut(args[0], "/"); !qualified {
			scope, err := c.scope(ctx, conn)
			if err != nil {
				return err
			}
			change.Project, change.Queue = scope.Name, args[0]
		}
		queue, err := apply(conn, ctx, change)
		if err != nil {
			return err
		}
		return c.result(queue, func() { c.printQueue(queue) })
	})
	registerReason(command, &change.Reason)
	return command
}

func (c *cli) printQueue(queue service.Queue) {
	style := map[string]terminal.Style{
		"running": terminal.Cyan, "throttled": terminal.Yellow, "paused": terminal.Yellow, "held": terminal.Red,
	}[queue.State]
	c.stdout.Print(terminal.Bold.Of(queue.Project, "/", queue.Name), "  ",
		terminal.Join(dot, style.Of(queue.State), terminal.Join(", ", some(queue.Running, "in flight"), some(queue.Queued, "queued"))))
	f := newFacts()
	if queue.Paused != nil {
		f.add("paused", changeOf(*queue.Paused))
	} else {
		f.add("waiting", waitOf(queue.Waiting, queue.OpensAt))
	}
	for _, setting := range queue.Settings {
		if setting.Override != nil {
			f.add(string(setting.Name), terminal.Yellow.Of(setting.Value),
				terminal.Faint.Of("  (file: ", setting.File, "; set ", changeOf(*setting.Override), ")"))
		} else if setting.Value != "none" {
			f.add(string(setting.Name), setting.Value)
		}
	}
	f.add("learned", queue.Learned)
	f.print(c.stdout)
}

func changeOf(change service.Change) string {
	return terminal.Join(": ", "by "+change.By+" "+roughly(time.Since(change.At))+" ago", change.Reason).String()
}
