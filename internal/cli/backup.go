package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/app"
	"github.com/ecluse/ecluse/internal/problem"
)

func (c *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite store to a new file, even while it is in use",
		Long: `Copy the SQLite store, as of one moment, to a new file that only you can read.
A server may go on running meanwhile.

To restore: stop the server, move ecluse.db, ecluse.db-wal and ecluse.db-shm out
of the data folder, and put the file there as ecluse.db.`,
		Example: `  ecluse backup /backups/ecluse-$(date +%F).db`,
		Args:    takes(1, 1),
		RunE: c.onThisMachine(func(command *cobra.Command, args []string) error {
			if err := app.Backup(command.Context(), c.options.dataPath(), c.options.database, args[0]); err != nil {
				return err
			}
			file, err := os.Stat(args[0])
			if err != nil {
				return err
			}
			return c.result(map[string]any{"file": args[0], "bytes": file.Size()}, func() {
				c.stdout.Printf("Copied the store to %s (%s).", args[0], count(file.Size(), "byte"))
			})
		}),
	}
}

// onThisMachine is for a command that works on the store's own file.
func (c *cli) onThisMachine(run runner) runner {
	return func(command *cobra.Command, args []string) error {
		if c.options.server != "" {
			return problem.New(problem.Invalid, "%s works on the data folder: run it on the server's machine, without --server or ECLUSE_SERVER", command.Name())
		}
		return run(command, args)
	}
}
