package cli

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) runCommand() *cobra.Command {
	var (
		request service.RunRequest
		input   string
		follow  following
	)
	command := &cobra.Command{
		Use:   "run HOOK",
		Short: "Try a hook once, and print its result",
		Long: `Try a hook once, through its queue. The result goes to stdout; the follow-ups and
the quota used go to stderr.

For a scheduled hook this is a whole scheduled run, which leaves the next date
and the covered commits untouched.`,
		Example: `  ecluse run reindex                     # as a push of the default branch's tip
  ecluse run reindex --commit HEAD~3
  ecluse run translate --input '{"text": "Bonjour"}' | jq .text`,
		Args:              takes(1, 1),
		ValidArgsFunction: firstArgument(c.completeHooks),
	}
	command.RunE = c.working(&follow, func(ctx context.Context, conn *connection, args []string) error {
		if command.Flags().Changed("input") {
			if err := json.Unmarshal([]byte(input), &request.Input); err != nil {
				return problem.New(problem.Invalid, `--input is not JSON (%w): quote it as in '{"name": "value"}' or '"some text"'`, err)
			}
		}
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		request.Project, request.Hook = scope.Name, args[0]
		batch, err := conn.Run(ctx, request)
		if err != nil {
			return err
		}
		if batch.Total == 0 && !c.options.json {
			c.stderr.Print("Nothing to run: there are no new commits, so the schedule would skip this date.")
			return nil
		}
		w := workOf(batch)
		return c.followNew(ctx, conn, follow, w, batch.ID, func(ctx context.Context) error { return c.reportRun(ctx, conn, w.batches[batch.ID]) })
	})
	flags := command.Flags()
	flags.StringVar(&input, "input", "", "the job's input, as `JSON`")
	flags.StringVar(&request.Commit, "commit", "", "`revision` to simulate a push of")
	flags.StringVar(&request.Repo, "repo", "", "`name` of the repo that holds it, where there are several")
	follow.register(command)
	return command
}

func (c *cli) reportRun(ctx context.Context, s service.Service, batch job.Batch) error {
	// The run's own jobs may be older than any number of spawns.
	own, err := jobsMatching(ctx, s, job.Filter{Batch: batch.ID, Trigger: batch.Trigger}).first(0)
	if err != nil {
		return err
	}
	caused, err := jobsMatching(ctx, s, job.Filter{Batch: batch.ID}).first(smallBatch + len(own))
	if err != nil {
		return err
	}
	caused = slices.DeleteFunc(caused, func(j job.Job) bool { return j.Trigger == batch.Trigger })
	slices.Reverse(own)
	slices.Reverse(caused)
	if c.options.json {
		var result json.RawMessage
		if len(own) > 0 {
			result = own[0].Result
		}
		return c.printJSON(struct {
			job.Batch
			Result json.RawMessage `json:"result"`
			Jobs   []job.Job       `json:"jobs"`
		}{batch, result, append(own, caused...)})
	}
	for _, j := range own {
		c.stdout.Block(terminal.Line{}, textOf(j.Result))
	}
	c.stderr.Print()
	summarise(c.stderr, batch)
	if len(caused) > 0 {
		table := terminal.Table{Indent: 2}
		for _, j := range caused {
			table.Add(markOf(j.State), j.Hook, terminal.Faint.Of("(", j.Trigger, ")"), newsOf(j))
		}
		c.stderr.Print()
		c.stderr.Table(&table)
	}
	return c.explainRun(ctx, s, append(own, caused...))
}

// explainRun shows why the first job to fail did, or else where to see more.
func (c *cli) explainRun(ctx context.Context, s service.Service, jobs []job.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	shown := jobs[max(0, slices.IndexFunc(jobs, func(j job.Job) bool { return j.State == job.Failed }))]
	c.stderr.Print()
	if shown.State == job.Failed {
		c.stderr.Print(terminal.Red.Of(shown.Hook, " failed: "), errorOf(shown))
		const lines = 10
		if err := printLogTail(ctx, s, c.stderr, shown.ID, lines); err != nil {
			return err
		}
	}
	c.stderr.Print("More: ", terminal.Join(dot, c.hint("show", shown.ID), c.hint("logs", shown.ID)))
	return nil
}
