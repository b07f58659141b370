package gitrepo

import (
	"bufio"
	"context"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/ecluse/ecluse/internal/problem"
)

// Kind is what an entry of a tree is.
type Kind string

// The kinds of entry.
const (
	File      Kind = "file"
	Folder    Kind = "folder"
	Symlink   Kind = "symlink"
	Submodule Kind = "submodule"
)

// Entry is something that a commit holds.
type Entry struct {
	// Path starts at the repository's root. It need not be UTF-8.
	Path string
	Kind Kind
	ID   string
	Size int64
}

// inCommits prepares a command that reads commits alone. It runs outside any
// working tree, so that neither the present folder nor its attributes count.
func (r *Repo) inCommits(args ...string) *command {
	c := r.git(args...)
	c.dir = "/"
	return c
}

// Files lists all that a commit holds but its folders, at any depth.
func (r *Repo) Files(ctx context.Context, commit string) iter.Seq2[Entry, error] {
	return r.inCommits("ls-tree", "-r", "-l", "-z", "--full-tree", "--end-of-options", commit).records(ctx, readEntry)
}

// Entries lists what stands at a path of a commit. For "", or a path that ends
// with a slash, it lists what that folder holds.
func (r *Repo) Entries(ctx context.Context, commit, path string) iter.Seq2[Entry, error] {
	return r.inCommits(below(path, "ls-tree", "-l", "-z", "--full-tree", "--", commit)...).records(ctx, readEntry)
}

// below ends a command's arguments with a path, unless that is the root.
func below(path string, args ...string) []string {
	if path == "" {
		return args
	}
	return append(args, path)
}

// readEntry reads "MODE TYPE ID SIZE", a tab and the path.
func readEntry(stdout *bufio.Reader) (Entry, error) {
	record, err := readField(stdout)
	if err != nil {
		return Entry{}, err
	}
	about, path, _ := strings.Cut(record, "\t")
	fields := strings.Fields(about)
	if len(fields) != 4 {
		return Entry{}, io.ErrUnexpectedEOF
	}
	entry := Entry{Path: path, Kind: File, ID: fields[2]}
	entry.Size, _ = strconv.ParseInt(fields[3], 10, 64) // Only blobs have one.
	switch fields[0] {
	case "040000":
		entry.Kind = Folder
	case "120000":
		entry.Kind = Symlink
	case "160000":
		entry.Kind = Submodule
	}
	return entry, nil
}

// Blobs reads the whole contents of the entries with these ids, in that order.
func (r *Repo) Blobs(ctx context.Context, ids []string) iter.Seq2[[]byte, error] {
	return r.git("cat-file", "--batch=%(objectsize)", "--buffer").feed(ids).records(ctx, func(stdout *bufio.Reader) ([]byte, error) {
		header, err := stdout.ReadString('\n')
		if err != nil {
			return nil, endOfOutput(err, header != "")
		}
		size, err := strconv.Atoi(strings.TrimSpace(header))
		if err != nil {
			return nil, r.problem(problem.NotFound, "object %s; use a whole clone, and check it with git fsck", strings.TrimSpace(header))
		}
		content := make([]byte, size+len("\n"))
		_, err = io.ReadFull(stdout, content)
		return content[:size], endOfOutput(err, true)
	})
}
