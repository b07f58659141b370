// Package cli is the command line. It talks to a service.Service, by the same
// code whether that is a server or the engine in this process.
//
// A command is one file, and one line in root. One that looks or changes a
// setting is built on cli.connected; one that creates work, on cli.working.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/terminal"
)

const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// errReported fails a command whose output has already said why.
var errReported = errors.New("reported")

// cli is one invocation.
type cli struct {
	// typed is what the flags said, and options adds the environment to it.
	typed, options options
	// stdout takes results; stderr takes progress, notes and errors.
	stdout, stderr *terminal.Writer
	// impatient ends at the second signal. A command's own context ends at the first.
	impatient context.Context
	// accepted is set once the command line has been understood.
	accepted bool
}

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	ctx, impatient := onSignals()
	c := &cli{
		stdout:    terminal.NewWriter(os.Stdout, os.Getenv),
		stderr:    terminal.NewWriter(os.Stderr, os.Getenv),
		impatient: impatient,
	}
	root := c.root()
	c.prepare(root)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		err = c.stdout.Err()
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return c.exitCode(command, err)
}

// prepare makes every command note that cobra accepted its usage, and makes a
// mere group of commands refuse an unknown one.
func (c *cli) prepare(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		c.prepare(command)
		run := command.RunE
		if run == nil {
			command.Args = cobra.NoArgs
			run = func(group *cobra.Command, _ []string) error { return group.Help() }
		}
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := refuseEmptySelectors(command.Flags()); err != nil {
				return err
			}
			c.accepted = true
			c.typed, c.options = c.options, c.options.withEnvironment()
			return run(command, args)
		}
	}
}

func (c *cli) exitCode(command *cobra.Command, err error) int {
	if err == nil {
		return exitOK
	}
	if mistakes, ok := errors.AsType[config.Mistakes](err); ok {
		fmt.Fprintln(c.stderr, mistakes) // bare, as editors expect FILE:LINE
	} else if !errors.Is(err, errReported) {
		fmt.Fprintln(c.stderr, "ecluse:", err)
	}
	switch {
	case !c.accepted:
		c.stderr.Printf("See %q.", command.CommandPath()+" --help")
		return exitUsage
	case problem.IsUsage(err):
		return exitUsage
	default:
		return exitFailed
	}
}

// onSignals returns contexts that end at the first and at the second request
// to stop. A third kills the process.
func onSignals() (first, second context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	first, endFirst := context.WithCancel(context.Background())
	second, endSecond := context.WithCancel(context.Background())
	go func() {
		<-signals
		endFirst()
		<-signals
		endSecond()
		signal.Stop(signals)
	}()
	return first, second
}
