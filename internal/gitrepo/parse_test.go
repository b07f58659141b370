package gitrepo

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/must"
)

func FuzzParsersAcceptAnyOutput(f *testing.F) {
	id := strings.Repeat("a", sha1Digits)
	f.Add(id + "\x00\x001700000000\x00Test Author\x00author@example.com\x00subject\n\x00\nA\x00é\x00D\x00b\x00")
	f.Add("1700000000 " + id + " " + id + "\n")
	f.Add("ref: refs/heads/main\tHEAD\n" + id + "\trefs/tags/v1^{}\n")
	f.Fuzz(func(t *testing.T, output string) {
		for stdout := bufio.NewReaderSize(strings.NewReader(output), 16); ; {
			commit, err := readCommit(stdout)
			if err != nil {
				break
			}
			if _, err := json.Marshal(commit); err != nil || !isID(commit.ID) {
				t.Fatalf("accepted %+v: %v", commit, err)
			}
		}
		if node, err := readNode(bufio.NewReader(strings.NewReader(output))); err == nil && !isID(node.ID) {
			t.Fatalf("accepted %+v", node)
		}
		for name, id := range parseRefs(output).IDs {
			if !isID(id) || !strings.HasPrefix(name, "refs/") {
				t.Fatalf("accepted %q at %q", name, id)
			}
		}
	})
}

func FuzzNoTextForgesACommit(f *testing.F) {
	id := strings.Repeat("a", sha1Digits)
	f.Add("Test Author", "subject\n\nA", id)
	f.Add("\nM", id, "\nD")
	f.Fuzz(func(t *testing.T, author, message, path string) {
		if all := author + message + path; strings.Contains(all, "\x00") || len(all) > maxFieldBytes {
			t.Skip()
		}
		record := strings.Join([]string{id, "", "1", author, "", message, "\nA", path, ""}, "\x00")
		stdout := bufio.NewReaderSize(strings.NewReader(record+record+record[:len(record)-1]), 16)
		for range 2 {
			got, err := readCommit(stdout)
			if err != nil || got.Author.Name != author || got.Message != strings.TrimRight(message, "\r\n") || !slices.Equal(got.Added, []string{path}) {
				t.Fatalf("read %+v, %v", got, err)
			}
		}
		if _, err := readCommit(stdout); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("a record that was cut short gave %v", err)
		}
	})
}

func FuzzNoPathForgesAnEntryOrAMatch(f *testing.F) {
	id := strings.Repeat("a", sha1Digits)
	f.Add("a\tb c\n", "1\x00x")
	f.Fuzz(func(t *testing.T, path, line string) {
		if strings.Contains(path, "\x00") || strings.Contains(line, "\n") || len(path) > maxFieldBytes/2 {
			t.Skip()
		}
		twice := func(record string) *bufio.Reader { return bufio.NewReaderSize(strings.NewReader(record+record), 16) }
		entries, matches := twice("100644 blob "+id+"      12\t"+path+"\x00"), twice(path+"\x007\x00"+line+"\n")
		for range 2 {
			must.Equal(t, "the entry", must.Get(readEntry(entries)), Entry{Path: path, Kind: File, ID: id, Size: 12})
			must.Equal(t, "the match", must.Get(readMatch(matches)), Match{Path: path, Line: 7, Text: line[:min(len(line), matchBytes)]})
		}
	})
}
