package terminal

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// colourCode matches the sequences with which tools colour and redraw their
	// output. They carry no meaning in a log, so they are dropped, not spelt out.
	colourCode = regexp.MustCompile(`\x1b\[[0-9;?]{0,32}[A-Za-z]`)
	// openEnding matches an ending whose meaning depends on what comes next.
	openEnding = regexp.MustCompile(`(\x1b(\[[0-9;?]{0,32})?|\r)$`)
)

// steers reports whether r would move the cursor, command the terminal or
// reorder the text around it.
func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeText makes text safe to show, keeping its lines and tabs.
func EscapeText(text string) string {
	text = colourCode.ReplaceAllString(strings.ReplaceAll(text, "\r\n", "\n"), "")
	var safe strings.Builder
	for _, r := range text {
		switch {
		case r == '\r':
			safe.WriteByte('\n')
		case r == '\n' || r == '\t' || !steers(r):
			safe.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&safe, `\x%02x`, r)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

// EscapeLine makes text safe to show within one line.
func EscapeLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(EscapeText(text), "\n", " "), "\t", " ")
}

// EscapeJSON respells the characters that JSON allows in a string but a
// terminal obeys. The value that it decodes to is unchanged.
func EscapeJSON(document []byte) []byte {
	safe := make([]byte, 0, len(document))
	for _, r := range string(document) {
		if r > '~' && steers(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe
}

// Settled returns the length of the part of a stream that can be escaped now.
// The rest is the start of a character, a colour code or a line ending.
func Settled(stream []byte) int {
	const longestOpenEnding = 34
	tail := max(0, len(stream)-longestOpenEnding)
	if at := openEnding.FindIndex(stream[tail:]); at != nil {
		return tail + at[0]
	}
	for start := max(0, len(stream)-utf8.UTFMax); start < len(stream); start++ {
		if !utf8.FullRune(stream[start:]) {
			return start
		}
	}
	return len(stream)
}
