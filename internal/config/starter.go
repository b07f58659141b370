package config

import (
	"fmt"
	"path/filepath"
	"strconv"
)

// Starter is a first project file for the folder dir, an absolute path. Its one
// hook only reads the git repo at repoPath, which is relative to dir.
func Starter(dir, repoPath string) string {
	return fmt.Sprintf(starter, strconv.Quote(nameFromFolder(filepath.Base(dir))), strconv.Quote(repoPath))
}

const starter = `# Check this file with:  ecluse check
# Try it on recent commits:  ecluse backfill --since all --max 10
project: %s

repos:
  app:
    url: %s # a folder, or an https or ssh address

queues:
  steady:
    concurrency: 3 # jobs at a time
    min_delay: 200ms # between two starts
    # rate: [500/1m, 10000/1d]

hooks:
  describe:
    on:
      push: {} # or such as {branches: [main], paths: ["docs/**"]}
    queue: steady
    # Put your own command here. It gets the event as JSON on stdin, and what
    # it prints is the job's result.
    run: git -C "$ECLUSE_REPO_DIR" show --shortstat --format='%%an:' "$ECLUSE_COMMIT"
`
