package cli

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/jobinput"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
	"github.com/ecluse/ecluse/internal/units"
)

func (c *cli) submitCommand() *cobra.Command {
	var (
		each   job.Options
		lines  bool
		runAt  string
		follow following
	)
	command := &cobra.Command{
		Use:   "submit HOOK [FILE|-]",
		Short: "Queue one job for each input in a file",
		Long: `Queue one job for each JSON value in a file, or on stdin: JSON Lines, values that
are pretty-printed, or one array. With --lines, each line of text is an input.

It is all or nothing: after a bad line, no job is queued.`,
		Example: `  ecluse submit translate texts.jsonl
  find docs -name '*.md' | ecluse submit upload --lines
  ecluse submit report rows.json --cost 2000 --run-at '2027-01-04 02:00' --detach`,
		Args:              takes(1, 2),
		ValidArgsFunction: firstArgument(c.completeHooks),
	}
	command.RunE = c.working(&follow, func(ctx context.Context, conn *connection, args []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		if each.RunAt, err = parseRunAt(runAt, scope.zone); err != nil {
			return inFlag("run-at", err)
		}
		file, name, err := c.openInputs(ctx, args[1:])
		if err != nil {
			return err
		}
		defer file.Close()
		inputs := jobinput.Values(file)
		if lines {
			inputs = jobinput.Lines(file)
		}
		batch, err := conn.SubmitBatch(ctx, service.BatchRequest{Project: scope.Name, Hook: args[0], Jobs: jobsFrom(inputs, name, each)})
		if err != nil {
			return err
		}
		if batch.Total == 0 {
			c.stderr.Print(terminal.Yellow.Of("There is no input in ", name, "."))
			return c.result(batch, func() { c.stdout.Print(nothingToRun) })
		}
		c.stderr.Print("Queued ", terminal.Bold.Of(count(batch.Total, "job")), " as batch ", batch.ID, ".")
		w := workOf(batch)
		return c.followNew(ctx, conn, follow, w, batch.ID, c.reportOne(conn, w, batch.ID))
	})
	flags := command.Flags()
	flags.BoolVar(&lines, "lines", false, "take each line of text as an input")
	flags.StringVar(&each.Key, "key", "", "`key` of every job, for the queue's per_key limits")
	flags.IntVar(&each.Priority, "priority", 0, fmt.Sprintf("from -%d to %[1]d; higher goes first", job.MaxPriority))
	flags.Int64Var(&each.Cost, "cost", 0, "what each job takes from the queue's budget")
	flags.StringVar(&runAt, "run-at", "", "start no sooner than this `time`: 2027-01-04 09:00, or a delay such as 10m")
	follow.register(command)
	return command
}

// openInputs opens the file named, or stdin. A read gives up when ctx ends.
func (c *cli) openInputs(ctx context.Context, args []string) (inputs io.ReadCloser, name string, err error) {
	file, name := os.Stdin, "stdin"
	if len(args) > 0 && args[0] != "-" {
		name = args[0]
		if file, err = os.Open(name); err != nil {
			return nil, "", problem.New(problem.Invalid, "%w: name a file of inputs, or - for stdin", err)
		}
	}
	if terminal.IsTerminal(file) {
		c.stderr.Print("Type one input a line, then Ctrl-D.")
	}
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		defer file.Close()
		if _, err := io.Copy(writer, file); err != nil {
			writer.CloseWithError(problem.New(problem.Invalid, "%w", err))
		}
		writer.Close()
	}()
	return reader, name, nil
}

func jobsFrom(inputs jobinput.Inputs, name string, each job.Options) iter.Seq2[job.Options, error] {
	return func(yield func(job.Options, error) bool) {
		for input, err := range inputs {
			if err != nil {
				err = fmt.Errorf("nothing was queued: %s: %w", name, err)
			}
			if each.Input = input; !yield(each, err) {
				return
			}
		}
	}
}

func parseRunAt(text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if delay, err := units.ParseDuration(text); err == nil {
		return time.Now().Add(delay), nil
	}
	return calendar.ParseTime(text, zone)
}
