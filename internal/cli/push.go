package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) pushCommand() *cobra.Command {
	var (
		wait   bool
		follow following
	)
	command := &cobra.Command{
		Use:   "push [REPO]",
		Short: "Queue what has been pushed to a repo, from post-receive",
		Long: `Look at a repo now, and queue the jobs for whatever has been pushed to it since
the last look. Without REPO, it is the repo in which the command runs.

The first sight of a repo records its refs and runs nothing. With no server, the
jobs stay queued unless --wait runs them.`,
		Example: `  ecluse push -c /srv/ecluse/ecluse.yaml    # in hooks/post-receive
  ecluse push app --wait`,
		Args: takes(0, 1),
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		follow.detach = !wait
		return c.working(&follow, func(ctx context.Context, conn *connection, args []string) error {
			looks, err := c.look(ctx, conn, args)
			if err != nil {
				return err
			}
			return c.followLooks(ctx, conn, follow, looks)
		})(command, args)
	}
	command.Flags().BoolVar(&wait, "wait", false, "follow the jobs to their end")
	follow.registerTimeout(command)
	return command
}

func (c *cli) look(ctx context.Context, conn *connection, args []string) ([]service.Look, error) {
	scope, err := c.scope(ctx, conn)
	if err != nil {
		return nil, err
	}
	request := service.PushRequest{Project: scope.Name}
	if len(args) > 0 {
		request.Repo = args[0]
	} else if request.Path, err = os.Getwd(); err != nil {
		return nil, err
	}
	return conn.Push(ctx, request)
}

func (c *cli) followLooks(ctx context.Context, conn *connection, follow following, looks []service.Look) error {
	w := newWork(nil, nil)
	for _, look := range looks {
		if look.Batch != nil {
			w.batches[look.Batch.ID] = *look.Batch
		}
		if !c.options.json {
			c.stdout.Print(look.Project, "/", look.Repo, ": ", describeLook(look))
		}
	}
	return c.follow(ctx, conn, follow, w, func(ctx context.Context) error {
		if c.options.json {
			for i, look := range looks {
				if look.Batch != nil {
					looks[i].Batch = new(w.batches[look.Batch.ID])
				}
			}
			return c.printJSON(looks)
		}
		if follow.detach || len(w.batches) == 0 {
			return nil
		}
		return c.reportWork(ctx, conn, w)
	})
}

func describeLook(look service.Look) terminal.Line {
	switch {
	case look.First:
		return terminal.Join("", "first sight, so nothing runs. Later pushes start hooks, and ", terminal.Cyan.Of("ecluse backfill"), " covers earlier commits.")
	case look.Batch == nil:
		return terminal.Join("", "nothing new for any hook.")
	default:
		return terminal.Join("", "queued ", count(look.Batch.Total, "job"), " in batch ", look.Batch.ID, ".")
	}
}
