package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// answers makes each call in a turn of its own, and checks what the model is told.
func (b *bench) answers(cases [][3]string) {
	var replies []reply
	for _, c := range cases {
		replies = append(replies, uses(c[0], c[1]))
	}
	b.spec.MaxTurns, b.spec.MaxTokens = 100, 10_000_000
	b.script(append(replies, reply{Text: "done"})...)
	for i, got := range b.succeed(`"done"`).Said("tool") {
		if c := cases[i]; !strings.Contains(got, c[2]) || len(got) > 16_100 {
			b.Errorf("%s %s gave %.300q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestTheToolsShowTheCommit(t *testing.T) {
	b := newBench(t)
	first := b.event.Push.After
	b.repo.Write("long.txt", strings.Repeat("a line of some length\r\n", 2000))
	b.repo.Write("logo.png", "\x00needle")
	b.repo.Write("é *.txt", "one\n-a NEEDLE (here\n")
	b.push("Add more")
	b.repo.Commit("Later", "docs/guide.md")
	b.answers([][3]string{
		{"list", `{}`, "docs/\nlogo.png (7 bytes)\nlong.txt (46000 bytes)\né *.txt (20 bytes)\n"},
		{"list", `{"path": "./docs/"}`, "guide.md (12 bytes)\n"},
		{"list", `{"path": "long.txt"}`, "is a file, not a folder"},
		{"read", `{"path": "/docs/guide.md"}`, "1\tAdd a guide\n"},
		{"read", `{"path": "long.txt"}`, "length\n[the file goes on: read it from line 620]"},
		{"read", `{"path": "long.txt", "line": "2000"}`, "2000\ta line"},
		{"read", `{"path": "long.txt", "line": 2001}`, "has 2000 lines"},
		{"read", `{"path": "logo.png"}`, "is binary"},
		{"read", `{"path": "docs"}`, "is a folder"},
		{"read", `{"path": "*.txt"}`, "there is no"},
		{"search", `{"text": "-a needle ("}`, "é *.txt:2: -a NEEDLE (here\n"},
		{"search", `{"text": "needle", "path": "docs"}`, "[no match]"},
		{"search", `{"text": "line"}`, "there are more"},
		{"diff", `{}`, "+-a NEEDLE"},
		{"diff", `{"path": "docs"}`, "[no change]"},
		{"diff", fmt.Sprintf(`{"commit": %q}`, first[:10]), "+Add a guide"},
	})
}

func TestTheToolsCannotLeaveTheCommitOrWrite(t *testing.T) {
	b := newBench(t)
	outside := t.TempDir()
	private, written := filepath.Join(outside, "private"), filepath.Join(outside, "written")
	for _, err := range []error{
		os.WriteFile(private, []byte("hidden"), 0o600),
		os.Symlink(private, filepath.Join(b.repo.Dir, "link")), os.Symlink(outside, filepath.Join(b.repo.Dir, "door")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	b.push("Add links")
	b.repo.Git("checkout", "--quiet", "-b", "other")
	other := b.repo.Commit("hidden", "other.txt")
	b.repo.Write("untracked.txt", "hidden")
	climb, _ := filepath.Rel(b.repo.Dir, private)
	at := func(path string) string { return fmt.Sprintf(`{"path": %q}`, path) }
	b.answers([][3]string{
		{"read", at(climb), "not a path within"},
		{"list", at("docs/../.."), "not a path within"},
		{"read", `{"path": "a\u0000b"}`, "not a path within"},
		{"read", at(private), "there is no"},
		{"read", at("link"), "is a symlink"},
		{"read", at("door/private"), "there is no"},
		{"list", at("door"), "is a symlink"},
		{"read", at(".git/config"), "there is no"},
		{"read", at("untracked.txt"), "there is no"},
		{"read", at("other:other.txt"), "there is no"},
		{"list", at(":(top)docs"), "there is no"},
		{"list", at("--help"), "there is no"},
		{"search", `{"text": "hidden"}`, "[no match]"},
		{"search", `{"text": "hidden", "path": "other"}`, "[no match]"},
		{"search", `{"text": "--untracked"}`, "[no match]"},
		{"diff", fmt.Sprintf(`{"commit": %q}`, other), "not the id of this commit"},
		{"diff", `{"commit": "other"}`, "not the id of this commit"},
		{"diff", fmt.Sprintf(`{"commit": "--output=%s"}`, written), "not the id of this commit"},
		{"diff", at("--output=" + written), "[no change]"},
	})
	if _, err := os.Stat(written); err == nil {
		t.Error("a tool wrote a file")
	}
}
