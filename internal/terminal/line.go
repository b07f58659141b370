package terminal

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Style is a colour or a weight. It only ever repeats what the words say.
type Style string

// The styles, as their SGR parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Line is styled text that is safe to show. The zero value is an empty line.
type Line struct{ spans []span }

type span struct {
	text  string
	style Style
}

// Of joins parts into a line. A Line keeps its own styles; anything else is
// formatted as by fmt.Sprint, escaped, and given style s.
func (s Style) Of(parts ...any) Line {
	var line Line
	for _, part := range parts {
		if styled, ok := part.(Line); ok {
			line.spans = append(line.spans, styled.spans...)
		} else if text := EscapeLine(fmt.Sprint(part)); text != "" {
			line.spans = append(line.spans, span{text, s})
		}
	}
	return line
}

// Join puts separator between the parts that are not empty.
func Join(separator string, parts ...any) Line {
	var line Line
	for _, part := range parts {
		next := Plain.Of(part)
		if !line.Empty() && !next.Empty() {
			line.spans = append(line.spans, Faint.Of(separator).spans...)
		}
		line.spans = append(line.spans, next.spans...)
	}
	return line
}

// Empty reports whether l has no text.
func (l Line) Empty() bool { return len(l.spans) == 0 }

// String returns the text without its styles.
func (l Line) String() string { return l.render(false) }

// Cut shortens l to at most width columns, with an ellipsis if any is lost.
func (l Line) Cut(width int) Line {
	if l.width() <= width {
		return l
	}
	var cut Line
	for _, s := range l.spans {
		columns := runewidth.StringWidth(s.text)
		if columns >= width {
			cut.spans = append(cut.spans, span{runewidth.Truncate(s.text, width-1, "") + "…", s.style})
			break
		}
		cut.spans = append(cut.spans, s)
		width -= columns
	}
	return cut
}

func (l Line) width() int { return runewidth.StringWidth(l.String()) }

func (l Line) render(colour bool) string {
	var text strings.Builder
	for _, s := range l.spans {
		if colour && s.style != Plain {
			text.WriteString("\x1b[" + string(s.style) + "m" + s.text + "\x1b[0m")
		} else {
			text.WriteString(s.text)
		}
	}
	return text.String()
}

// Bar draws a fraction, from 0 to 1, in width columns.
func Bar(fraction float64, width int) Line {
	filled := min(max(int(fraction*float64(width)), 0), width)
	return Plain.Of(Cyan.Of(strings.Repeat("█", filled)), Faint.Of(strings.Repeat("░", width-filled)))
}
