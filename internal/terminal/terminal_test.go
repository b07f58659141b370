package terminal

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestEscapeText(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本\tand\nlines": "plain é 日本\tand\nlines",
		"\x1b[1;31mred\x1b[0m":   "red",
		"\x1b]0;title\a":         `\x1b]0;title\x07`,
		"\x1b\x1b[0m[2J":         `\x1b[2J`,
		"a\u009b2Jb\x7f":         `a\u009b2Jb\x7f`,
		"abc\u202edef\u2066":     `abc\u202edef\u2066`,
		"10%\r20%\r\ndone":       "10%\n20%\ndone",
		"caf\xe9 \x9b":           "caf\ufffd \ufffd",
	} {
		if got := EscapeText(text); got != want {
			t.Errorf("EscapeText(%q) = %q, want %q", text, got, want)
		}
	}
}

func awkwardText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"a", "é", "日", "\x1b", "[", "31", "m", "\r", "\n", "\u202e", "\u009b", "\x7f", `"`, `\`})
	return rapid.Map(rapid.SliceOf(pieces), func(parts []string) string { return strings.Join(parts, "") })
}

func TestNothingThatSteersSurvivesInALine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if line := Bold.Of(awkwardText().Draw(t, "text")).String(); strings.ContainsFunc(line, steers) {
			t.Fatalf("%q still steers", line)
		}
	})
}

func TestEscapedJSONIsSafeAndMeansTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		document, _ := json.Marshal(text)
		safe := EscapeJSON(document)
		var got string
		if err := json.Unmarshal(safe, &got); err != nil || got != text || strings.ContainsFunc(string(safe), steers) {
			t.Fatalf("%q decodes to %q, %v", safe, got, err)
		}
	})
}

func TestAStreamEscapesAlikeWhereverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		settled := Settled([]byte(text[:rapid.IntRange(0, len(text)).Draw(t, "cut")]))
		if got, want := EscapeText(text[:settled])+EscapeText(text[settled:]), EscapeText(text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestTableAlignsDropsEmptyColumnsAndFits(t *testing.T) {
	table := Table{Header: []string{"ID", "NOTE", "TITLE", "STATE"}, Indent: 1}
	table.Add("j1", "", "日本語", Green.Of("succeeded"))
	table.Add("j22", "", strings.Repeat("long ", 20), "")
	var got []string
	for _, line := range table.Lines(35) {
		got = append(got, line.String())
	}
	want := []string{
		" ID   TITLE               STATE",
		" j1   日本語              succeeded",
		" j22  long long long lo…",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPipeGetsNeitherColourNorLiveArea(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out, func(string) string { return "" })
	w.Live(Bar(0.5, 10))
	w.Print(Red.Of("failed"), ": two\nlines")
	w.Block(Faint.Of("| "), "a\n\x1b[2Jb")
	if got, want := out.String(), "failed: two lines\n| a\n| b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheNextWriteReplacesTheLiveArea(t *testing.T) {
	var out strings.Builder
	w := &Writer{out: &out, screen: os.Stdin, colour: true}
	w.Live(Plain.Of("one"), Plain.Of("two"))
	w.Print(Red.Of("failed"))
	w.Live()
	if got, want := out.String(), "one\ntwo\n\r\x1b[2A\x1b[J\x1b[31mfailed\x1b[0m\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
