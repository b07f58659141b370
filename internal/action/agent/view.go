package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

const maxFileBytes, maxLineBytes = 16 << 20, 2000

// view is all that the tools can see: one commit, and its history. They read
// git's objects, never the file system, so no path or link leads anywhere else.
type view struct {
	repo   *gitrepo.Repo
	commit string
	// pushed are the event's commits, which need not all be in that history.
	pushed []job.Commit
}

// page is a tool's output.
type page struct{ strings.Builder }

// add reports whether there was room for one more line.
func (p *page) add(format string, args ...any) bool {
	line := fmt.Sprintf(format+"\n", args...)
	if p.Len()+len(line) > resultBytes {
		return false
	}
	p.WriteString(line)
	return true
}

func (v *view) find(ctx context.Context, name string) (gitrepo.Entry, error) {
	if name == "" {
		return gitrepo.Entry{Kind: gitrepo.Folder}, nil
	}
	for entry, err := range v.repo.Entries(ctx, v.commit, name) {
		if err != nil || entry.Path == name {
			return entry, err
		}
	}
	return gitrepo.Entry{}, misused("there is no %q at this commit", name)
}

func (v *view) list(ctx context.Context, args arguments) (string, error) {
	folder, err := v.find(ctx, args.Path)
	if err != nil {
		return "", err
	} else if folder.Kind != gitrepo.Folder {
		return "", misused("%q is a %s, not a folder", args.Path, folder.Kind)
	}
	var out page
	for entry, err := range v.repo.Entries(ctx, v.commit, strings.TrimPrefix(args.Path+"/", "/")) {
		if err != nil {
			return "", err
		}
		about := fmt.Sprintf(" (%s)", entry.Kind)
		switch entry.Kind {
		case gitrepo.Folder:
			about = "/"
		case gitrepo.File:
			about = fmt.Sprintf(" (%d bytes)", entry.Size)
		}
		if !out.add("%s%s", path.Base(entry.Path), about) {
			return out.String() + "[the folder holds more]", nil
		}
	}
	return cmp.Or(out.String(), "[empty]"), nil
}

func (v *view) read(ctx context.Context, args arguments) (string, error) {
	content, err := v.content(ctx, args.Path)
	if err != nil {
		return "", err
	}
	first, _ := args.Line.Int64() // Any other number starts at the top.
	var (
		out    page
		number int64
	)
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		if number++; number < first {
			continue
		}
		if line = strings.TrimRight(line, "\r\n"); len(line) > maxLineBytes {
			line = line[:maxLineBytes] + " [line cut]"
		}
		if !out.add("%d\t%s", number, line) {
			return fmt.Sprintf("%s[the file goes on: read it from line %d]", out.String(), number), nil
		}
	}
	return cmp.Or(out.String(), fmt.Sprintf("[the file has %d lines]", number)), nil
}

func (v *view) content(ctx context.Context, name string) (content []byte, err error) {
	entry, err := v.find(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case entry.Kind != gitrepo.File:
		return nil, misused("%q is a %s, not a file", name, entry.Kind)
	case entry.Size > maxFileBytes:
		return nil, misused("%q is above %d MiB: search it instead", name, maxFileBytes>>20)
	}
	for content, err = range v.repo.Blobs(ctx, []string{entry.ID}) {
		if bytes.IndexByte(content, 0) >= 0 {
			return nil, misused("%q is binary", name)
		}
	}
	return content, err
}

func (v *view) search(ctx context.Context, args arguments) (string, error) {
	if strings.ContainsAny(args.Text, "\x00\n") {
		return "", misused("the text must be on one line")
	}
	var out page
	for match, err := range v.repo.Grep(ctx, v.commit, args.Text, args.Path) {
		if err != nil {
			return "", err
		}
		if !out.add("%s:%d: %s", match.Path, match.Line, strings.TrimSpace(match.Text)) {
			return out.String() + "[there are more: give a path, or a longer text]", nil
		}
	}
	return cmp.Or(out.String(), "[no match]"), nil
}

func (v *view) diff(ctx context.Context, args arguments) (string, error) {
	commit, err := v.earlier(ctx, args.Commit)
	if err != nil {
		return "", err
	}
	patch, _, err := v.repo.Patch(ctx, commit, args.Path, readDiffBytes)
	text, whole := share(filesOf(patch), resultBytes)
	if !whole {
		text += "[not complete: give a path, or read the file]"
	}
	return cmp.Or(text, "[no change]"), err
}

var commitID = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// earlier finds a commit that the view may show. One on another branch seems not to exist.
func (v *view) earlier(ctx context.Context, given string) (string, error) {
	if given == "" || given == "HEAD" {
		return v.commit, nil
	}
	unknown := misused("%q is not the id of this commit or an earlier one", given)
	if !commitID.MatchString(given) {
		return "", unknown
	}
	id, err := v.repo.Resolve(ctx, given)
	if problem.KindOf(err) == problem.Invalid {
		return "", unknown
	} else if err != nil || slices.ContainsFunc(v.pushed, func(c job.Commit) bool { return c.ID == id }) {
		return id, err
	}
	held, err := v.repo.IsAncestor(ctx, id, v.commit)
	if err == nil && !held {
		err = unknown
	}
	return id, err
}
