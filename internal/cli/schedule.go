package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

func (c *cli) scheduleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schedule",
		Short: "Show and change when hooks run by themselves",
		Long: `Show and change when hooks run by themselves. Any hook can be given a schedule.
A change is stored with who, when and why, and lasts until it is reset or the
file's schedule changes. Only "ecluse serve" fires schedules.`,
		Example: `  ecluse schedule list
  ecluse schedule set digest --every "2 weeks" --start "2027-01-04 09:00" --reason "quiet season"`,
	}
	command.AddCommand(
		c.scheduleListCommand(),
		c.scheduleNextCommand(),
		c.scheduleSetCommand(),
		c.scheduleChangeCommand("pause", "Start no more runs; one in hand finishes", service.Schedules.PauseSchedule),
		c.scheduleChangeCommand("resume", "Carry on from the next date", service.Schedules.ResumeSchedule),
		c.scheduleChangeCommand("reset", "Go back to the file's schedule, or to none", service.Schedules.ResetSchedule),
	)
	return command
}

func (c *cli) scheduleListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [HOOK]",
		Short: "List schedules, or one schedule's last runs and skips",
		Example: `  ecluse schedule list
  ecluse schedule list digest`,
		Args:              takes(0, 1),
		ValidArgsFunction: firstArgument(c.completeHooks),
		RunE: c.connected(func(ctx context.Context, conn *connection, args []string) error {
			if len(args) == 1 {
				return c.showSchedule(ctx, conn, args[0])
			}
			if err := requireProject(ctx, conn, c.options.project); err != nil {
				return err
			}
			schedules, err := conn.Schedules(ctx, c.options.project)
			if err != nil {
				return err
			}
			return c.result(orEmpty(schedules), func() {
				if len(schedules) == 0 {
					c.stderr.Print("No schedules.")
					return
				}
				c.stdout.Table(scheduleTable(schedules))
				c.warnOfNoServer(conn)
			})
		}),
	}
}

func (c *cli) showSchedule(ctx context.Context, conn *connection, hook string) error {
	scope, err := c.scope(ctx, conn)
	if err != nil {
		return err
	}
	var shown struct {
		service.Schedule
		Runs []service.ScheduleRun `json:"runs"`
	}
	if shown.Runs, err = conn.ScheduleRuns(ctx, scope.Name, hook); err != nil {
		return err
	}
	schedules, err := conn.Schedules(ctx, scope.Name)
	if err != nil {
		return err
	}
	for _, schedule := range schedules {
		if schedule.Hook == hook {
			shown.Schedule = schedule
		}
	}
	return c.result(shown, func() {
		if c.printSchedule(shown.Schedule); len(shown.Runs) > 0 {
			c.stdout.Print()
			c.stdout.Table(runTable(shown.Runs, zoneNamed(shown.Spec.Timezone)))
		}
		c.warnOfNoServer(conn)
	})
}

func (c *cli) scheduleNextCommand() *cobra.Command {
	request := service.DatesRequest{Count: service.DefaultDates}
	command := &cobra.Command{
		Use:   "next HOOK",
		Short: "Print a schedule's next dates, or those that a change would give",
		Example: `  ecluse schedule next digest --count 5 --from 2027-03-01
  ecluse schedule next digest --cron "0 9 * * mon-fri"    # saves nothing`,
		Args:              takes(1, 1),
		ValidArgsFunction: firstArgument(c.completeHooks),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		if request.Count == 0 {
			return inFlag("count", fmt.Errorf("ask for 1 to %d dates", service.MaxDates))
		}
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		request.Project, request.Hook = scope.Name, args[0]
		dates, err := conn.NextDates(ctx, request)
		if err != nil {
			return err
		}
		return c.result(orEmpty(dates), func() {
			for _, date := range dates {
				c.stdout.Print(date.Format(time.RFC3339))
			}
			if len(dates) == 0 {
				c.stderr.Print("No date is left.")
			}
		})
	})
	command.Flags().Var(countFlag{&request.Count}, "count", "how many dates to print")
	command.Flags().StringVar(&request.From, "from", "", "print the dates after this `time` (default now)")
	registerSpec(command, &request.Spec)
	return command
}

func (c *cli) scheduleSetCommand() *cobra.Command {
	var spec service.ScheduleSpec
	command := c.scheduleChangeCommand("set", "Override a hook's schedule, or give it one",
		func(schedules service.Schedules, ctx context.Context, change service.ScheduleChange) (service.Schedule, error) {
			if change.Spec = spec; spec == (service.ScheduleSpec{}) {
				return service.Schedule{}, problem.New(problem.Invalid, `say what to change, such as --every "1 day" or --at "2027-01-04 09:00"`)
			}
			return schedules.SetSchedule(ctx, change)
		})
	command.Long = command.Short + `. What is not named keeps its value,
and "none" clears one.`
	command.Example = `  ecluse schedule set digest --every "2 weeks" --start "2027-01-04 09:00" --reason "quiet season"
  ecluse schedule set reindex --at "2027-02-01 03:00" --timezone Europe/Paris`
	registerSpec(command, &spec)
	return command
}

// specField is one field of a schedule, by its name in the file.
type specField struct {
	name, usage string
	value       *string
}

func specFields(spec *service.ScheduleSpec) []specField {
	return []specField{
		{"every", "`interval`, such as 90m or \"2 weeks\"", &spec.Every},
		{"at", "`time` of a single run", &spec.At},
		{"cron", "crontab `line`, such as \"0 9 * * mon\"", &spec.Cron},
		{"start", "`time` of the first run, from which the others are counted", &spec.Start},
		{"timezone", "IANA `name`, such as Europe/Paris", &spec.Timezone},
		{"count_from", "count the interval from a run's `start|finish`", &spec.CountFrom},
		{"missed", "what to run of the dates that no server saw: `once|skip|all`", &spec.Missed},
		{"overlap", "what to do when the last run has not ended: `skip|queue|cancel`", &spec.Overlap},
	}
}

func registerSpec(command *cobra.Command, spec *service.ScheduleSpec) {
	for _, field := range specFields(spec) {
		command.Flags().StringVar(field.value, strings.ReplaceAll(field.name, "_", "-"), "", field.usage)
	}
}

type scheduleChanger func(service.Schedules, context.Context, service.ScheduleChange) (service.Schedule, error)

func (c *cli) scheduleChangeCommand(verb, short string, apply scheduleChanger) *cobra.Command {
	var change service.ScheduleChange
	command := &cobra.Command{
		Use:               verb + " HOOK",
		Short:             short,
		Example:           fmt.Sprintf(`  ecluse schedule %s digest --reason "holidays"`, verb),
		Args:              takes(1, 1),
		ValidArgsFunction: firstArgument(c.completeHooks),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		change.Project, change.Hook = scope.Name, args[0]
		schedule, err := apply(conn, ctx, change)
		if err != nil {
			return err
		}
		return c.result(schedule, func() {
			if c.printSchedule(schedule); !schedule.NextAt.IsZero() {
				c.warnOfNoServer(conn)
			}
		})
	})
	registerReason(command, &change.Reason)
	return command
}
