package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

const (
	redrawEvery = 100 * time.Millisecond
	// interruptGrace is how long running attempts may take to finish after Ctrl-C.
	interruptGrace = 5 * time.Second
)

// following holds the flags of a command that follows its work.
type following struct {
	timeout time.Duration
	detach  bool
}

func (f *following) register(command *cobra.Command) {
	f.registerTimeout(command)
	command.Flags().BoolVar(&f.detach, "detach", false, "queue the work and return at once")
}

func (f *following) registerTimeout(command *cobra.Command) {
	command.Flags().Var(durationFlag{&f.timeout}, "timeout", "stop waiting after this long, such as 90s or 2h")
}

// working is connected for a command that creates work. With no server, and
// unless it detaches, this process runs that work.
func (c *cli) working(f *following, act action) runner {
	return func(command *cobra.Command, args []string) error {
		return c.session(command.Context(), !f.detach, args, act)
	}
}

// reporter prints the outcome of work, which may not have ended.
type reporter func(ctx context.Context) error

// follow shows the progress of w until it ends or the user stops waiting, and
// then reports. It fails unless w succeeded, or was left to run on purpose.
func (c *cli) follow(ctx context.Context, conn *connection, f following, w *work, report reporter) error {
	stopped := ""
	if !f.detach {
		var err error
		if stopped, err = c.await(ctx, conn, f.timeout, w); err != nil {
			return err
		}
	}
	ctx = context.WithoutCancel(ctx)
	err := w.refresh(ctx, conn)
	if err == nil {
		err = report(ctx)
	}
	if !w.ended() {
		c.adviseOnUnfinished(conn, w, stopped)
	}
	if err != nil || f.detach {
		return err
	}
	if succeeded, err := w.succeeded(ctx, conn); succeeded || err != nil {
		return err
	}
	return errReported
}

// followNew is follow for a command that has just made a batch. Under --detach
// there is nothing to report yet, so stdout gets the id alone, for a script to keep.
func (c *cli) followNew(ctx context.Context, conn *connection, f following, w *work, id job.BatchID, report reporter) error {
	if f.detach && !c.options.json {
		report = func(context.Context) error {
			c.stdout.Print(id)
			return nil
		}
	}
	return c.follow(ctx, conn, f, w, report)
}

// await returns once w has ended, or says why it stopped before.
func (c *cli) await(ctx context.Context, conn *connection, timeout time.Duration, w *work) (stopped string, err error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	if timeout > 0 {
		defer time.AfterFunc(timeout, stop).Stop()
	}
	display := newProgress(c.stderr, w)
	for err == nil && !w.ended() {
		err = watch(waiting, conn, w, display)
	}
	c.stderr.Live()
	switch {
	case err == nil || waiting.Err() == nil:
		return "", err
	case ctx.Err() == nil:
		return "Timed out after " + span(timeout) + ".", c.stopWorking(ctx, conn, 0)
	}
	if running := w.tally().Running; conn.works && running > 0 {
		c.stderr.Printf("Giving %s up to %s to finish. Press Ctrl-C again to stop now.", count(running, "running job"), interruptGrace)
	}
	return "Interrupted.", c.stopWorking(ctx, conn, interruptGrace)
}

// watch follows what is open in w now, until that has ended.
func watch(ctx context.Context, s service.Service, w *work, display *progress) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	request := w.open()
	updates, failure := make(chan *service.Update), make(chan error, 1)
	go func() { failure <- forward(ctx, s, request, updates) }()
	redraw := time.NewTicker(redrawEvery)
	defer redraw.Stop()
	for !w.settled(request) {
		select {
		case update := <-updates:
			if err := w.apply(update); err != nil {
				return err
			}
		case now := <-redraw.C:
			display.draw(now)
		case err := <-failure:
			return err
		}
	}
	return nil
}

func forward(ctx context.Context, s service.Service, request service.WatchRequest, updates chan<- *service.Update) error {
	for update, err := range s.Watch(ctx, request) {
		if err != nil {
			return err
		}
		select {
		case updates <- update:
		case <-ctx.Done():
		}
	}
	return errors.New("the stream of updates ended before the work did")
}

// adviseOnUnfinished says what becomes of w, and how to take it up or end it.
func (c *cli) adviseOnUnfinished(conn *connection, w *work, stopped string) {
	open, next := w.open(), newFacts()
	fate := "The server carries on."
	if conn.local() {
		fate = "What is left stays queued, for \"ecluse serve\" or for you to resume."
	}
	const mostListed = 3
	for _, id := range open.Batches[:min(len(open.Batches), mostListed)] {
		if conn.local() {
			next.add("Resume", c.hint("resume", id))
		} else {
			next.add("Follow", c.hint("watch", id))
		}
		next.add("Cancel", c.hint("cancel", id))
	}
	for _, id := range open.Jobs[:min(len(open.Jobs), mostListed)] {
		next.add("Cancel", c.hint("cancel", id))
	}
	c.stderr.Print()
	c.stderr.Print(terminal.Join(" ", terminal.Yellow.Of(stopped), fate))
	next.print(c.stderr)
}
