package cli

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

const logPollEvery = 200 * time.Millisecond

func (c *cli) logsCommand() *cobra.Command {
	var follow, raw bool
	command := &cobra.Command{
		Use:   "logs ID",
		Short: "Print a job's log",
		Long: `Print what a job wrote, over all its attempts. Colour codes are dropped and other
control characters are spelt out, unless --raw is given.`,
		Example: `  ecluse logs jdo4k2v9xq1mz
  ecluse logs -f jdo4k2v9xq1mz           # until the job ends
  ecluse logs --raw jdo4k2v9xq1mz > job.log`,
		Args: takes(1, 1),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		if batch, err := job.ParseBatchID(args[0]); err == nil {
			return problem.New(problem.Invalid, "%s is a batch, and logs belong to jobs: %q lists them", batch, c.hint("jobs --batch", batch))
		}
		id, err := job.ParseID(args[0])
		if err != nil {
			return err
		}
		out := io.Writer(c.stdout)
		if raw {
			out = c.exactStdout()
		}
		log := &logReader{service: conn, id: id}
		return c.printLog(ctx, log, follow, func(text []byte) error {
			if c.options.json {
				return c.printJSON(map[string]any{"id": id, "text": string(text), "complete": log.complete})
			}
			_, err := out.Write(text)
			return err
		})
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the job ends, across any restart of the server")
	command.Flags().BoolVar(&raw, "raw", false, "give a file or a pipe the exact bytes")
	return command
}

func (c *cli) printLog(ctx context.Context, log *logReader, follow bool, emit func([]byte) error) error {
	if err := log.catchUp(ctx); err != nil {
		return err
	}
	for follow && !log.complete {
		if settled := terminal.Settled(log.unread); settled > 0 {
			if err := emit(log.unread[:settled]); err != nil {
				return err
			}
			log.unread = log.unread[settled:]
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(logPollEvery):
		}
		if err := log.catchUp(ctx); err != nil {
			return err
		}
	}
	return emit(log.unread)
}

// logReader reads a job's log as it grows.
type logReader struct {
	service  service.Reader
	id       job.ID
	offset   int64
	unread   []byte
	complete bool
}

// catchUp adds to unread all that has been written so far.
func (l *logReader) catchUp(ctx context.Context) error {
	for {
		part, err := l.service.Log(ctx, l.id, l.offset)
		if err != nil {
			return err
		}
		l.offset += int64(len(part.Data))
		l.unread, l.complete = append(l.unread, part.Data...), part.Complete
		if part.Complete || len(part.Data) == 0 {
			return nil
		}
	}
}

// printLogTail prints the last lines of a job's log, which usually say why it failed.
func printLogTail(ctx context.Context, s service.Reader, to *terminal.Writer, id job.ID, most int) error {
	const longestLine = 200
	log := logReader{service: s, id: id}
	if err := log.catchUp(ctx); err != nil {
		return err
	}
	lines := strings.FieldsFunc(string(log.unread), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[max(0, len(lines)-most):] {
		to.Print(terminal.Plain.Of(terminal.Faint.Of("  │ "), line).Cut(longestLine))
	}
	return nil
}
