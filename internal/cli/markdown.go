package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/ecluse/ecluse/internal/terminal"
)

// markup matches what Markdown could take for more than text. An underscore within a word is not.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~#$]|\\b_+|_+\\b")

// escapeMarkdown makes text one line that shows as itself.
func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(terminal.EscapeLine(text), func(marks string) string {
		return `\` + strings.Join(strings.Split(marks, ""), `\`)
	})
}

// markdown is a document in the making.
type markdown struct{ strings.Builder }

// paragraph adds a block. Its arguments are escaped, and its format is not.
func (m *markdown) paragraph(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = escapeMarkdown(text)
	}
	fmt.Fprintf(m, format+"\n\n", args...)
}

// table adds a section, unless it has no rows. Its columns line up, so that it
// reads well unrendered, and those with nothing in them are left out.
func (m *markdown) table(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.paragraph("## %s", title)
	lines := make([]string, len(rows)+2)
	for i, name := range header {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
			continue
		}
		cells, width := []string{name, ""}, runewidth.StringWidth(name)
		for _, row := range rows {
			cells = append(cells, escapeMarkdown(row[i]))
			width = max(width, runewidth.StringWidth(cells[len(cells)-1]))
		}
		cells[1] = strings.Repeat("-", width)
		for j, cell := range cells {
			lines[j] += "| " + runewidth.FillRight(cell, width) + " "
		}
	}
	m.WriteString(strings.Join(lines, "|\n") + "|\n\n")
}
