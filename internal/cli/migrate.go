package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/app"
)

func (c *cli) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate [URL]",
		Short: "Move the SQLite store to PostgreSQL",
		Long: `Move the SQLite store to PostgreSQL, all or nothing: jobs, logs, artifacts, what
has been spent of each limit, schedules and tokens. The URL defaults to --database.

Stop the server first. The SQLite file is kept, but marked as moved, so that no
job can run from both stores.`,
		Example: `  ecluse migrate postgres://ecluse@db.example.com/ecluse`,
		Args:    takes(0, 1),
		RunE: c.onThisMachine(func(command *cobra.Command, args []string) error {
			rows, err := app.Migrate(command.Context(), c.options.dataPath(), c.options.database, strings.Join(args, ""))
			if err != nil {
				return err
			}
			return c.result(map[string]any{"rows": rows}, func() {
				c.stdout.Printf("Moved the store, with its %s, to PostgreSQL.", count(rows["jobs"], "job"))
				c.stderr.Print("From now on, give that URL as --database or ECLUSE_DATABASE.")
			})
		}),
	}
}
