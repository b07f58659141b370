// Package terminal writes for people: styled lines, tables and a live area.
// All text is escaped on its way through, so that nothing in a commit message,
// a result or a log can command the terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

const defaultWidth, defaultHeight = 80, 24

// Writer is one output stream. It is safe for concurrent use.
type Writer struct {
	out    io.Writer
	screen *os.File // nil unless out is a terminal
	colour bool

	mu       sync.Mutex
	liveRows int
	err      error
}

// NewWriter wraps out. It honours NO_COLOR and TERM=dumb.
func NewWriter(out io.Writer, getenv func(string) string) *Writer {
	w := &Writer{out: out}
	if IsTerminal(out) && getenv("TERM") != "dumb" {
		w.screen, w.colour = out.(*os.File), getenv("NO_COLOR") == ""
	}
	return w
}

// IsTerminal reports whether a person is at the other end of stream.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Interactive reports whether w can show a live area.
func (w *Writer) Interactive() bool { return w.screen != nil }

// Width is the columns that a line may fill, or 0 when there is no such limit.
func (w *Writer) Width() int {
	if !w.Interactive() {
		return 0
	}
	width, _ := w.size()
	return width
}

// size spares the last column and row, where terminals wrap and scroll.
func (w *Writer) size() (width, height int) {
	width, height, err := term.GetSize(int(w.screen.Fd()))
	if err != nil || width < 2 || height < 2 {
		width, height = defaultWidth, defaultHeight
	}
	return width - 1, height - 1
}

// Print writes one line, whose parts are as those of Style.Of.
func (w *Writer) Print(parts ...any) { w.emit(Plain.Of(parts...).render(w.colour)+"\n", 0) }

// Printf writes one plain line.
func (w *Writer) Printf(format string, args ...any) { w.Print(fmt.Sprintf(format, args...)) }

// Block writes text of any number of lines, each after prefix.
func (w *Writer) Block(prefix Line, text string) {
	var block strings.Builder
	for line := range strings.Lines(EscapeText(text)) {
		block.WriteString(prefix.render(w.colour) + strings.TrimSuffix(line, "\n") + "\n")
	}
	w.emit(block.String(), 0)
}

// Table writes a table, fitted to the terminal.
func (w *Writer) Table(table *Table) {
	var text strings.Builder
	for _, line := range table.Lines(w.Width()) {
		text.WriteString(line.render(w.colour) + "\n")
	}
	w.emit(text.String(), 0)
}

// Write escapes text as EscapeText does, and writes it.
func (w *Writer) Write(text []byte) (int, error) {
	w.emit(EscapeText(string(text)), 0)
	return len(text), w.Err()
}

// Live shows lines on a terminal until the next write, which replaces them.
func (w *Writer) Live(lines ...Line) {
	if !w.Interactive() {
		return
	}
	width, height := w.size()
	lines = lines[:min(len(lines), height)]
	var frame strings.Builder
	for _, line := range lines {
		frame.WriteString(line.Cut(width).render(w.colour) + "\n")
	}
	w.emit(frame.String(), len(lines))
}

// Err returns the first failure to write, after which nothing more is written.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Writer) emit(text string, liveRows int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.liveRows > 0 {
		text = fmt.Sprintf("\r\x1b[%dA\x1b[J", w.liveRows) + text
	}
	w.liveRows = liveRows
	if w.err == nil && text != "" {
		_, w.err = io.WriteString(w.out, text)
	}
}
