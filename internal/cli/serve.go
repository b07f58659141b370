package cli

import (
	"cmp"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/daemon"
)

func (c *cli) serveCommand() *cobra.Command {
	var (
		listen, level string
		stopTimeout   = daemon.DefaultStopTimeout
	)
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the workers, schedules, webhooks, API and console",
		Long: `Run the workers, schedules, webhooks, API and console. Edits to the project files
are picked up without a restart. Logs go to stderr, as JSON with --json.

On Ctrl-C or SIGTERM, running attempts get time to finish. A second signal stops
them at once, and leaves their jobs queued.`,
		Example: `  ecluse serve
  ecluse serve -c projects/ --data /var/lib/ecluse --listen :7420 --json`,
		Args: takes(0, 0),
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		logger, err := c.serverLogger(level)
		if err != nil {
			return err
		}
		return daemon.Run(command.Context(), daemon.Options{
			Configs:     c.options.configPaths(),
			Data:        c.options.dataPath(),
			Database:    c.options.database,
			LookupEnv:   os.LookupEnv,
			Listen:      cmp.Or(listen, os.Getenv("ECLUSE_LISTEN")),
			Token:       os.Getenv("ECLUSE_TOKEN"),
			StopTimeout: stopTimeout,
			Hurry:       c.impatient,
			Logger:      logger,
			Stdout:      os.Stdout,
		})
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "", "`address` to listen on (default "+daemon.DefaultListen+") [$ECLUSE_LISTEN]")
	flags.Var(durationFlag{&stopTimeout}, "stop-timeout", "how long running attempts have to finish when the server stops")
	flags.StringVar(&level, "log-level", "info", "least `level` to log: debug, info, warn or error")
	return command
}

func (c *cli) serverLogger(name string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(name)) != nil {
		return nil, unknown("log level", name, []string{"debug", "info", "warn", "error"})
	}
	options := &slog.HandlerOptions{Level: level}
	if c.options.json {
		return slog.New(slog.NewJSONHandler(jsonLines{os.Stderr}, options)), nil
	}
	return slog.New(slog.NewTextHandler(c.stderr, options)), nil
}
