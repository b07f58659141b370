package cli

import (
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

// describePlan says what was taken and, for all that was not, how to get it.
func describePlan(to *terminal.Writer, plan service.Plan, request service.BackfillRequest, zone *time.Location) {
	window := windowOf(plan.Window, zone)
	if plan.Commits == 0 {
		to.Print(terminal.Yellow.Of("No commit ", window, " passes the hooks' filters."))
		switch {
		case !plan.Window.From.IsZero():
			to.Print("Widen the window with ", terminal.Cyan.Of("--since 90d"), " or ", terminal.Cyan.Of("--since all"), ".")
		case !request.AllBranches:
			to.Print("Look further with ", terminal.Cyan.Of("--all-branches"), ", or check the hooks' branches and paths.")
		}
		return
	}
	least := ""
	if plan.LeastSeconds >= 1 {
		least = ", which the limits spread over at least " + span(time.Duration(plan.LeastSeconds*float64(time.Second)))
	}
	to.Print(terminal.Bold.Of(count(plan.Commits, "commit")), " ", window, ": ", count(plan.Jobs, "job"), least, ".")
	if plan.Skipped > 0 {
		to.Print("Skipped ", count(plan.Skipped, "job"), " already done or in hand: ", terminal.Cyan.Of("--force"), " runs them again.")
	}
	if plan.Capped > 0 {
		to.Print("The cap of ", *request.Max, " left out ", count(plan.Capped, "job"), " for older commits: ", terminal.Cyan.Of("--max 0"), " takes them all.")
	}
}

func windowOf(window job.Window, zone *time.Location) string {
	const layout = "2006-01-02 15:04 MST"
	from, to := window.From.In(zone).Format(layout), window.To.In(zone).Format(layout)
	switch bounded := !window.To.IsZero(); {
	case window.From.IsZero() && bounded:
		return "before " + to
	case window.From.IsZero():
		return "in the whole history"
	case bounded:
		return "from " + from + " to " + to
	default:
		return "since " + from
	}
}

func (c *cli) printPlan(plan service.Plan, request service.BackfillRequest, zone *time.Location) {
	const shortID = 7
	for _, part := range plan.Parts {
		c.stdout.Print(terminal.Bold.Of(part.Hook), " on ", part.Repo, " (", brief(strings.Join(part.Branches, ", ")), "), queue ", part.Queue, ": ",
			terminal.Join(", ", count(part.Jobs, "job"), some(part.Skipped, "skipped"), some(part.Capped, "over the cap")))
		table := terminal.Table{Indent: 2}
		for _, commit := range part.Commits {
			fate := terminal.Green.Of("run")
			if commit.Skipped {
				fate = terminal.Faint.Of("skip")
			}
			table.Add(fate, commit.ID[:min(len(commit.ID), shortID)], terminal.Faint.Of(commit.Date.In(zone).Format(time.DateOnly)), brief(commit.Subject))
		}
		c.stdout.Table(&table)
		if unlisted := part.Jobs + part.Skipped - int64(len(part.Commits)); unlisted > 0 {
			c.stdout.Print(terminal.Faint.Of("  and ", some(unlisted, "more")))
		}
		c.stdout.Print()
	}
	describePlan(c.stdout, plan, request, zone)
	c.stdout.Print("This was a dry run: nothing was queued.")
}
