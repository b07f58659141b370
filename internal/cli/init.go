package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a starter project file",
		Long:  "Write a project file that works in the git repo at hand. No file is ever replaced.",
		Example: `  ecluse init
  ecluse init -c ops/ecluse.yaml`,
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			file := c.options.configPaths()[0]
			if found, err := config.Find([]string{file}); err == nil {
				return problem.New(problem.Conflict, "%s exists, and is left as it is: edit it, or name another file with -c", found[0])
			}
			if info, err := os.Stat(file); err == nil && info.IsDir() || filepath.Ext(file) == "" {
				file = filepath.Join(file, config.FileName)
			}
			inRepo, err := writeStarter(command.Context(), file)
			if err != nil {
				return err
			}
			return c.result(map[string]string{"file": file}, func() {
				c.stdout.Print("Wrote ", terminal.Bold.Of(file), ".")
				if !inRepo {
					c.stdout.Print(terminal.Yellow.Of("This is not a git repo: set the url in the file to one."))
				}
				c.stdout.Print("Try its hook on recent commits: ", c.hint("backfill --since all --max 10"))
			})
		},
	}
}

func writeStarter(ctx context.Context, path string) (inRepo bool, err error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return false, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return false, err
	}
	repo, inRepo := repoNear(ctx, dir)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return false, err
	}
	_, err = file.WriteString(config.Starter(dir, repo))
	return inRepo, errors.Join(err, file.Close())
}

// repoNear returns the path from dir to the repo that holds it, or else to the
// one that holds the working folder.
func repoNear(ctx context.Context, dir string) (path string, found bool) {
	for _, start := range []string{dir, "."} {
		top, err := exec.CommandContext(ctx, "git", "-C", start, "rev-parse", "--show-toplevel").Output()
		if err != nil {
			continue
		}
		// Git answers with links resolved.
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			if path, err := filepath.Rel(resolved, strings.TrimSuffix(string(top), "\n")); err == nil {
				return path, true
			}
		}
	}
	return ".", false
}
