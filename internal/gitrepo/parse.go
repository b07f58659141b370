package gitrepo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// commitFormat has a fixed number of fields, and git lets none hold a NUL.
const commitFormat = "%H%x00%P%x00%ct%x00%an%x00%ae%x00%B"

// maxFieldBytes bounds a name, an address or one path.
const maxFieldBytes = 16 << 10

// readNode parses a line of rev-list: a time, an id, then its parents.
func readNode(stdout *bufio.Reader) (Node, error) {
	line, err := stdout.ReadString('\n')
	if err != nil {
		return Node{}, endOfOutput(err, line != "")
	}
	fields := strings.Fields(line)
	if len(fields) < 2 || !isID(fields[1]) {
		return Node{}, fmt.Errorf("unexpected line from git rev-list: %.80q", line)
	}
	return Node{ID: fields[1], Parents: fields[2:], Date: parseDate(fields[0])}, nil
}

// readCommit parses commitFormat, then the statuses and paths that follow it.
func readCommit(stdout *bufio.Reader) (Commit, error) {
	var (
		commit Commit
		fields [6]string
	)
	for i, limit := range [...]int{sha256Digits, MaxMessageBytes, maxFieldBytes, maxFieldBytes, maxFieldBytes, MaxMessageBytes} {
		field, cut, err := readUntil(stdout, 0, limit)
		if err != nil {
			return Commit{}, endOfOutput(err, i > 0)
		}
		fields[i], commit.Truncated = field, commit.Truncated || cut
	}
	if !isID(fields[0]) {
		return Commit{}, fmt.Errorf("unexpected commit id from git diff-tree: %q", fields[0])
	}
	commit.Commit = job.Commit{
		ID: fields[0], Parents: strings.Fields(fields[1]), Date: parseDate(fields[2]),
		Author:  job.Author{Name: fields[3], Email: fields[4]},
		Message: strings.TrimRight(fields[5], "\r\n"),
		Added:   []string{}, Modified: []string{}, Removed: []string{},
	}
	return commit, readFiles(stdout, &commit)
}

// readFiles stops at the next commit. A status is a capital letter, after a
// newline if it is the first, so it cannot be taken for an id.
func readFiles(stdout *bufio.Reader, commit *Commit) error {
	for room := MaxPathBytes; ; {
		next, err := stdout.Peek(1)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || next[0] != '\n' && (next[0] < 'A' || next[0] > 'Z') {
			return err
		}
		status, err := readField(stdout)
		if err != nil {
			return endOfOutput(err, true)
		}
		path, cut, err := readUntil(stdout, 0, maxFieldBytes)
		if err != nil {
			return endOfOutput(err, true)
		}
		switch room -= len(path) + len(`"",`); {
		case cut || room < 0:
			commit.Truncated = true
		case strings.HasSuffix(status, "A"):
			commit.Added = append(commit.Added, path)
		case strings.HasSuffix(status, "D"):
			commit.Removed = append(commit.Removed, path)
		default:
			commit.Modified = append(commit.Modified, path)
		}
	}
}

// readField consumes up to the next NUL.
func readField(stdout *bufio.Reader) (string, error) {
	field, _, err := readUntil(stdout, 0, maxFieldBytes)
	return field, err
}

// readUntil consumes up to the next end, and keeps at most limit bytes.
func readUntil(stdout *bufio.Reader, end byte, limit int) (field string, cut bool, err error) {
	for {
		piece, err := stdout.ReadSlice(end)
		if err == nil {
			piece = piece[:len(piece)-1]
		}
		kept := min(len(piece), limit-len(field))
		field, cut = field+string(piece[:kept]), cut || kept < len(piece)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return field, cut, endOfOutput(err, field != "")
		}
	}
}

// endOfOutput tells a clean end from one within a record.
func endOfOutput(err error, midRecord bool) error {
	if midRecord && errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// parseDate reads epoch seconds. Git stores any number, or none, so the result
// is held to the years that RFC 3339 can write.
func parseDate(text string) time.Time {
	const endOfYear9999 = 253402300799
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return time.Unix(min(max(seconds, 0), endOfYear9999), 0).UTC()
}
