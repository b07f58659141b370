package index

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestChunksFollowTheStructure(t *testing.T) {
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("word ", n)) + "\n" }
	for _, c := range []struct{ name, text, want string }{
		{"headings.md", "# One\n\n" + words(12) + "\n## Two\n\n" + words(12) + "\n## Three\n" + words(2), "1-3 5-7 9-10"},
		{"short sections.md", "# One\nx\n# Two\ny\n", "1-4"},
		{"comment in a fence.md", "# One\n" + words(12) + "```sh\n# not a heading\nls\n```\n", "1-6"},
		{"comment.py", words(12) + "# not a heading\n" + words(12), "1-3"},
		{"functions.go", "func a() {\n\t" + words(14) + "}\n\nfunc b() {\n\t" + words(14) + "\n\t" + words(14) + "}\n", "1-3 5-9"},
		{"one line.txt", "\n\n" + words(70), "3-3 3-3"},
		{"blank.txt", " \n\t\n", ""},
	} {
		var spans []string
		for _, chunk := range split(c.name, c.text, 200) {
			spans = append(spans, fmt.Sprintf("%d-%d", chunk.firstLine, chunk.lastLine))
		}
		if got := strings.Join(spans, " "); got != c.want {
			t.Errorf("%s is cut into lines %s, want %s", c.name, got, c.want)
		}
	}
}

func TestChunksHoldAllTheTextWithinTheLimitOnTheirLines(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		"\n", "\n\n", "# ", "```", "word ", "\t", "\r", ". ", "é", "\u00a0", strings.Repeat("漢", 45), strings.Repeat(" ", 120),
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 0, 200).Draw(t, "parts"), "")
		lines := slices.Collect(strings.Lines(text))
		var all strings.Builder
		for _, c := range split(rapid.SampledFrom([]string{"a.md", "a.c"}).Draw(t, "name"), text, 100) {
			all.WriteString(c.text)
			if len(c.text) > 100 || strings.TrimSpace(c.text) == "" || !utf8.ValidString(c.text) ||
				!strings.Contains(strings.Join(lines[c.firstLine-1:c.lastLine], ""), c.text) ||
				strings.Count(c.text, "\n") != c.lastLine-c.firstLine {
				t.Fatalf("a bad chunk: %#v", c)
			}
		}
		if strings.Join(strings.Fields(all.String()), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("the chunks hold %q", all.String())
		}
	})
}
