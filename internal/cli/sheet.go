package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
	"github.com/ecluse/ecluse/internal/units"
)

func (c *cli) sheetCommand() *cobra.Command {
	var last string
	command := &cobra.Command{
		Use:   "sheet",
		Short: "Print settings, figures, past changes and advice, as Markdown",
		Example: `  ecluse sheet
  ecluse sheet --project docs --last 30d > sheet.md`,
		Args: takes(0, 0),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, _ []string) error {
		sheet, err := conn.Sheet(ctx, service.SheetRequest{Project: c.options.project, Last: last})
		if err != nil {
			return err
		}
		return c.result(sheet, func() { _, _ = c.stdout.Write([]byte(sheetMarkdown(sheet))) })
	})
	command.Flags().StringVar(&last, "last", "7d", "the `duration` that the figures cover, up to now")
	return command
}

func sheetMarkdown(sheet service.Sheet) string {
	var m markdown
	for _, p := range sheet.Projects {
		zone := zoneNamed(p.Timezone)
		m.paragraph("# Project %s", p.Name)
		m.paragraph("Figures from %s to %s.", stamp(sheet.From, zone), stamp(sheet.To, zone))
		m.advice(p.Advice)
		m.queues(p.Queues)
		m.hooks(p.Hooks, zone)
		m.history(p.History, zone)
	}
	return strings.TrimSuffix(m.String(), "\n")
}

func (m *markdown) advice(all []service.Advice) {
	m.paragraph("## Advice")
	if len(all) == 0 {
		m.paragraph("The figures call for no change.")
		return
	}
	for _, advice := range all {
		subject := "Queue " + advice.Queue
		if advice.Hook != "" {
			subject = "Hook " + advice.Hook
		}
		// The sentence is Markdown already, but for the kind of error that it quotes.
		kind := "“" + advice.Values["kind"] + "”"
		text := strings.Replace(advice.Text, kind, escapeMarkdown(kind), 1)
		fmt.Fprintf(m, "- **%s** (%s): %s\n", escapeMarkdown(subject), advice.Severity, text)
	}
	m.WriteString("\n")
}

func (m *markdown) queues(queues []service.QueueSheet) {
	var settings, figures [][]string
	for _, q := range queues {
		var limits []string
		for _, s := range q.Settings {
			if s.Value != s.File {
				limits = append(limits, fmt.Sprintf("%s: %s (file: %s)", s.Name, s.Value, s.File))
			} else if s.Value != units.None {
				limits = append(limits, fmt.Sprintf("%s: %s", s.Name, s.Value))
			}
		}
		settings = append(settings, []string{q.Name, q.State, strings.Join(limits, "; "), q.Learned, retryOf(q.Retry)})
		figures = append(figures, figuresRow(q.Name, q.Figures))
	}
	m.table("Queues", []string{"Queue", "State", "Limits", "Learned", "Retry"}, settings)
	m.table("Queue figures", figuresHeader("Queue"), figures)
}

func (m *markdown) hooks(hooks []service.HookSheet, zone *time.Location) {
	var settings, figures, kinds [][]string
	for _, h := range hooks {
		var schedule, next string
		if s := h.Schedule; s != nil {
			schedule, next = specOf(s.Spec).String(), cmp.Or(stamp(s.NextAt, zone), s.State)
		}
		triggers := cmp.Or(strings.Join(h.Triggers, ", "), "on request")
		settings = append(settings, []string{h.Name, h.Action, h.Queue, triggers, schedule, next, h.Timeout, retryOf(h.Retry)})
		figures = append(figures, figuresRow(h.Name, h.Figures))
		for _, e := range h.Errors {
			kinds = append(kinds, []string{h.Name, e.Kind, humanize.Comma(e.Count), stamp(e.LastAt, zone), brief(e.LastMessage).String()})
		}
	}
	m.table("Hooks", []string{"Hook", "Action", "Queue", "Triggers", "Schedule", "Next", "Timeout", "Retry"}, settings)
	m.table("Hook figures", figuresHeader("Hook"), figures)
	m.table("Errors", []string{"Hook", "Kind", "Attempts ever", "Last seen", "Last message"}, kinds)
}

func (m *markdown) history(changes []service.PastChange, zone *time.Location) {
	var rows [][]string
	for _, c := range changes {
		rows = append(rows, []string{stamp(c.At, zone), c.By, c.Action, c.Subject, c.Detail, c.Reason, eraOf(c.Before), eraOf(c.After)})
	}
	m.table("Changes", []string{"When", "Who", "Action", "Subject", "Detail", "Reason", "Before", "After"}, rows)
}

func retryOf(r service.Retry) string {
	switch r.Attempts {
	case 0:
		return ""
	case 1:
		return "1 attempt, patience " + r.Patience
	}
	return fmt.Sprintf("%d attempts, %s × %g up to %s, patience %s", r.Attempts, r.Base, r.Multiplier, r.Max, r.Patience)
}

func figuresHeader(subject string) []string {
	return []string{subject, "Starts", "Refused", "Errors", "Succeeded", "Failed", "Cancelled", "Median", "95th", "Peak backlog"}
}

func figuresRow(name string, s service.Summary) []string {
	return []string{
		name, humanize.Comma(s.Starts), withShare(s.Refusals, s.RefusalRate), humanize.Comma(s.Errors), humanize.Comma(s.Succeeded),
		withShare(s.Failed, s.FailureRate), humanize.Comma(s.Cancelled), runTimeOf(s.RunTime.Median), runTimeOf(s.RunTime.P95),
		humanize.Comma(s.PeakBacklog),
	}
}

// eraOf sums up the time between two changes.
func eraOf(s service.Summary) string {
	parts := []any{count(s.Starts, "start") + " in " + roughly(s.To.Sub(s.From))}
	if s.Refusals > 0 {
		parts = append(parts, withShare(s.Refusals, s.RefusalRate)+" refused")
	}
	if s.Failed > 0 {
		parts = append(parts, withShare(s.Failed, s.FailureRate)+" failed")
	}
	if s.RunTime.Median > 0 {
		parts = append(parts, "median "+runTimeOf(s.RunTime.Median))
	}
	return terminal.Join(", ", parts...).String()
}

func withShare(n int64, share float64) string {
	if n == 0 {
		return "0"
	}
	return humanize.Comma(n) + " (" + strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%)"
}

func runTimeOf(seconds float64) string {
	if seconds == 0 {
		return ""
	}
	return span(time.Duration(seconds * float64(time.Second)))
}
