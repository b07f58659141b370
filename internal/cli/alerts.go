package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) alertsCommand() *cobra.Command {
	var (
		open, kinds bool
		list        listFlags
	)
	command := &cobra.Command{
		Use:   "alerts",
		Short: "List what keeps going wrong, and what has recovered",
		Example: `  ecluse alerts
  ecluse alerts --open --json | jq -e 'length == 0'
  ecluse alerts --errors`,
		Args: takes(0, 0),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, _ []string) error {
		if err := requireProject(ctx, conn, c.options.project); err != nil {
			return err
		}
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		if kinds {
			all := func(service.Page) (list service.List[service.ErrorKind], err error) {
				list.Items, err = conn.ErrorKinds(ctx, c.options.project)
				return list, err
			}
			return c.printList(all, list, "errors", func(kinds []service.ErrorKind) *terminal.Table { return errorTable(kinds, scope.zone) })
		}
		return c.printList(c.openAlertsFirst(ctx, conn, open), list, "alerts", func(alerts []job.Alert) *terminal.Table {
			return alertTable(alerts, scope.zone)
		})
	})
	command.Flags().BoolVar(&open, "open", false, "leave out the alerts that have cleared")
	command.Flags().BoolVar(&kinds, "errors", false, "count failed attempts by hook, queue and kind of error instead")
	command.MarkFlagsMutuallyExclusive("open", "errors")
	list.register(command)
	return command
}

// openAlertsFirst pages through the open alerts and then the past ones, so that a limit hides only history.
func (c *cli) openAlertsFirst(ctx context.Context, s service.Alerts, openOnly bool) pager[job.Alert] {
	const firstOfPast = "past"
	filter := service.AlertFilter{Project: c.options.project, State: job.AlertOpen}
	return func(page service.Page) (service.List[job.Alert], error) {
		if page.Cursor == firstOfPast {
			filter.State, page.Cursor = job.AlertCleared, ""
		}
		list, err := s.Alerts(ctx, filter, page)
		if list.Next == "" && filter.State == job.AlertOpen && !openOnly {
			list.Next = firstOfPast
		}
		return list, err
	}
}

func alertTable(alerts []job.Alert, zone *time.Location) *terminal.Table {
	table := &terminal.Table{Header: []string{"STATE", "PROJECT", "ABOUT", "OPENED", "FOR", "JOB", "MESSAGE"}, IfVaried: "PROJECT", Whole: true}
	for _, alert := range alerts {
		style, cause := terminal.Red, ""
		if alert.State == job.AlertCleared {
			style = terminal.Green
		}
		if alert.Job != 0 {
			cause = alert.Job.String()
		}
		table.Add(style.Of(alert.State), alert.Project, alert.Kind+" "+alert.Subject, stamp(alert.OpenedAt, zone),
			took(alert.OpenedAt, alert.ClearedAt), cause, terminal.Plain.Of(alert.Message).Cut(3*briefWidth))
	}
	return table
}

func errorTable(kinds []service.ErrorKind, zone *time.Location) *terminal.Table {
	table := &terminal.Table{Header: []string{"PROJECT", "HOOK", "QUEUE", "KIND", "COUNT", "LAST", "JOB", "MESSAGE"}, IfVaried: "PROJECT", Whole: true}
	for _, kind := range kinds {
		table.Add(kind.Project, kind.Hook, kind.Queue, kind.Kind, humanize.Comma(kind.Count), stamp(kind.LastAt, zone),
			kind.LastJob, brief(kind.LastMessage))
	}
	return table
}
