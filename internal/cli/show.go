package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) showCommand() *cobra.Command {
	var artifact, output string
	command := &cobra.Command{
		Use:   "show ID",
		Short: "Show a job or a batch, or save an artifact",
		Example: `  ecluse show jdo4k2v9xq1mz
  ecluse show bdo4k2v9xq1mz --json
  ecluse show jdo4k2v9xq1mz --artifact report.pdf           # saves ./report.pdf
  ecluse show jdo4k2v9xq1mz --artifact summary.md -o - | less`,
		Args: takes(1, 1),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		batches, jobs, err := parseIDs(args...)
		switch {
		case err != nil:
			return err
		case artifact != "" && len(jobs) > 0:
			return c.saveArtifact(ctx, conn, jobs[0], artifact, output)
		case artifact != "" || output != "":
			return problem.New(problem.Invalid, "to save an artifact, give a job's id and --artifact NAME")
		case len(jobs) > 0:
			return c.showJob(ctx, conn, jobs[0])
		}
		batch, err := conn.Batch(ctx, batches[0])
		if err != nil {
			return err
		}
		return c.reportOne(conn, workOf(batch), batch.ID)(ctx)
	})
	command.Flags().StringVar(&artifact, "artifact", "", "save the artifact with this `name`")
	command.Flags().StringVarP(&output, "output", "o", "", "`file` to save it as, or - for stdout (default its own name, if that is free)")
	return command
}

func (c *cli) showJob(ctx context.Context, s service.Service, id job.ID) error {
	detail, err := s.Detail(ctx, id)
	if err != nil {
		return err
	}
	loaded, err := briefly(ctx, s)
	if err != nil {
		return err
	}
	zone := scopeOf(detail.Project, loaded).zone
	detail.Tries, detail.Artifacts = orEmpty(detail.Tries), orEmpty(detail.Artifacts)
	return c.result(detail, func() {
		c.stdout.Print(terminal.Bold.Of("Job ", id), " ", stateOf(detail.State))
		factsOfJob(detail, zone).print(c.stdout)
		c.showValue("Input", detail.Input)
		c.showValue("Checkpoint", detail.Checkpoint)
		c.showValue("Result", detail.Result)
		c.showText("Error", errorOf(detail.Job))
		c.showTries(detail, zone)
		c.showArtifacts(detail)
	})
}

func factsOfJob(detail service.Detail, zone *time.Location) *facts {
	f := newFacts()
	f.add("About", detail.Title)
	f.add("Hook", detail.Project, "/", detail.Hook, terminal.Faint.Of(" (", detail.Trigger, ")"))
	if push := detail.Push; push != nil {
		f.add("Push", terminal.Join(" ", push.Repo, push.Ref, push.After))
	}
	if detail.Batch != 0 {
		f.add("Batch", detail.Batch)
	}
	f.add("Queue", detail.Queue)
	f.add("Key", detail.Key)
	if detail.Priority != 0 {
		f.add("Priority", detail.Priority)
	}
	if detail.Cost != 0 {
		f.add("Cost", humanize.Comma(detail.Cost))
	}
	f.add("Created", stamp(detail.CreatedAt, zone))
	f.add("Due", stamp(detail.DueAt, zone))
	f.add("Ended", stamp(detail.EndedAt, zone))
	f.add("Archived", detail.ArchivedIn)
	f.add("Waiting", detail.Waiting)
	if detail.State != job.Succeeded {
		f.add("Progress", stepOf(detail.Job))
	}
	f.add("Counts", countsOf(detail.Counts))
	if detail.Partial {
		f.add("Partial", "an attempt had started, so some of its work may have been done")
	}
	if next := detail.FollowUp; next != nil {
		f.add("Follow-up", next.Hook, " ", stateOf(next.State), terminal.Faint.Of(" (", next.ID, ")"))
	}
	if cause := detail.Cause; cause != nil && cause.Job != nil {
		f.add("Caused by", cause.Job.Hook, " ", stateOf(cause.Job.State), terminal.Faint.Of(" (", cause.Job.ID, ")"))
	}
	return f
}

func (c *cli) heading(title string) {
	c.stdout.Print()
	c.stdout.Print(terminal.Bold.Of(title))
}

func (c *cli) showValue(title string, value json.RawMessage) { c.showText(title, textOf(value)) }

func (c *cli) showText(title, text string) {
	const mostLines = 40
	if text == "" {
		return
	}
	c.heading(title)
	shown, hidden := firstLines(text, mostLines)
	c.stdout.Block(terminal.Plain.Of("  "), shown)
	if hidden > 0 {
		c.stdout.Print(terminal.Faint.Of("  and ", count(hidden, "more line"), ", which --json prints"))
	}
}

func firstLines(text string, most int) (shown string, hidden int) {
	lines := slices.Collect(strings.Lines(text))
	most = min(most, len(lines))
	return strings.Join(lines[:most], ""), len(lines) - most
}

func (c *cli) showTries(detail service.Detail, zone *time.Location) {
	if len(detail.Tries) == 0 {
		return
	}
	c.heading("Attempts")
	table := terminal.Table{Indent: 2}
	for _, try := range detail.Tries {
		table.Add(try.Number, stamp(try.StartedAt, zone), took(try.StartedAt, try.EndedAt),
			stateOf(job.State(try.Outcome)), brief(try.Error))
	}
	c.stdout.Table(&table)
	c.stdout.Print("  Log: ", c.hint("logs", detail.ID))
}
