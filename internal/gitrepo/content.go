package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
)

// Match is a line that holds what was searched for.
type Match struct {
	Path string
	Line int
	// Text is the start of the line.
	Text string
}

const matchBytes = 300

// Grep finds a plain text, in any case of its ASCII letters, in a commit's text
// files at or below path.
func (r *Repo) Grep(ctx context.Context, commit, text, path string) iter.Seq2[Match, error] {
	grep := r.inCommits(below(path, "grep", "-I", "-n", "-z", "--fixed-strings", "--ignore-case", "--full-name", "--no-color",
		"--no-column", "--no-textconv", "--no-recurse-submodules", "-e", text, commit, "--")...)
	return func(yield func(Match, error) bool) {
		for match, err := range grep.records(ctx, readMatch) {
			match.Path = strings.TrimPrefix(match.Path, commit+":")
			if answeredNo(err) || !yield(match, err) {
				return
			}
		}
	}
}

func readMatch(stdout *bufio.Reader) (match Match, err error) {
	if match.Path, err = readField(stdout); err != nil {
		return match, err
	}
	line, err := readField(stdout)
	if err == nil {
		match.Line, _ = strconv.Atoi(line)
		match.Text, _, err = readUntil(stdout, '\n', matchBytes)
	}
	return match, endOfOutput(err, true)
}

// Patch returns at most limit bytes of what a commit changed at or below path,
// against its first parent, as a unified diff.
func (r *Repo) Patch(ctx context.Context, commit, path string, limit int) (patch string, cut bool, err error) {
	diff := r.inCommits(below(path, "diff-tree", "--patch", "--root", "--no-commit-id", "--diff-merges=first-parent", "--find-renames",
		"--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short", "--end-of-options", commit, "--")...)
	diff.config = []string{"core.quotePath", "false"}
	var text strings.Builder
	err = diff.stream(ctx, func(stdout *bufio.Reader) error {
		switch _, err := io.CopyN(&text, stdout, int64(limit)+1); {
		case err == nil:
			return errEnough
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	})
	return text.String()[:min(text.Len(), limit)], text.Len() > limit, err
}
