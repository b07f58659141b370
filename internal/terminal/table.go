package terminal

import (
	"slices"
	"strings"
)

const (
	columnGap = 2
	// narrowestCut keeps ids and states whole when a table is squeezed.
	narrowestCut = 13
)

// Table aligns rows in columns. A column that no row fills is left out.
type Table struct {
	// Header, if any, has a title for every column.
	Header []string
	// IfVaried is the title of a column that is left out when its cells are all alike.
	IfVaried string
	Indent   int
	// Whole lets rows wrap, where no cell may be cut.
	Whole bool
	rows  [][]Line
}

// Add appends a row, whose cells are as the parts of Style.Of.
func (t *Table) Add(cells ...any) {
	row := make([]Line, len(cells))
	for i, cell := range cells {
		row[i] = Plain.Of(cell)
	}
	t.rows = append(t.rows, row)
}

// Lines lays the table out. Given a width, it cuts the widest columns to fit.
func (t *Table) Lines(width int) []Line {
	if len(t.rows) == 0 {
		return nil
	}
	rows, widths := t.rows, t.contentWidths()
	if t.Header != nil {
		header := make([]Line, len(t.Header))
		for i, title := range t.Header {
			if widths[i] > 0 {
				header[i] = Faint.Of(title)
				widths[i] = max(widths[i], header[i].width())
			}
		}
		rows = append([][]Line{header}, rows...)
	}
	fit := width > 0 && !t.Whole
	if fit {
		squeeze(widths, width-t.Indent)
	}
	lines := make([]Line, len(rows))
	for i, row := range rows {
		if lines[i] = align(row, widths, t.Indent); fit {
			lines[i] = lines[i].Cut(width)
		}
	}
	return lines
}

func (t *Table) contentWidths() []int {
	widths := make([]int, len(t.Header))
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], cell.width())
		}
	}
	if i := slices.Index(t.Header, t.IfVaried); t.IfVaried != "" &&
		!slices.ContainsFunc(t.rows, func(row []Line) bool { return row[i].String() != t.rows[0][i].String() }) {
		widths[i] = 0
	}
	return widths
}

func squeeze(widths []int, room int) {
	room += columnGap
	for i, width := range widths {
		widths[i] = min(width, max(room, narrowestCut))
	}
	for _, width := range widths {
		if width > 0 {
			room -= width + columnGap
		}
	}
	for ; room < 0 && slices.Max(widths) > narrowestCut; room++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

func align(row []Line, widths []int, indent int) Line {
	var line Line
	padding := indent
	for i, cell := range row {
		if widths[i] == 0 {
			continue
		}
		if cell = cell.Cut(widths[i]); !cell.Empty() {
			line, padding = Plain.Of(line, strings.Repeat(" ", padding), cell), 0
		}
		padding += widths[i] - cell.width() + columnGap
	}
	return line
}
