package index

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// chunk is a passage of a file. Its lines count from 1, and include the last.
type chunk struct {
	firstLine, lastLine int
	text                string
}

// seam is how good a place the start of a line is for a chunk to begin.
type seam int

const (
	withinLine seam = iota
	afterHeading
	anyLine
	indentedParagraph
	// paragraph is also a declaration at the top level of a program.
	paragraph
	heading
)

// piece is a line or, if that is longer than a chunk, a part of it.
type piece struct {
	start, end, line int
	seam             seam
}

// split cuts a text into chunks of at most limit bytes, that hold all of it but
// the white space between them.
func split(name, text string, limit int) (chunks []chunk) {
	for rest := piecesOf(text, isMarkdown(name), limit); len(rest) > 0; {
		n := nextCut(rest, limit)
		first, last := rest[0], rest[n-1]
		chunks = append(chunks, chunk{first.line, last.line, strings.TrimRightFunc(text[first.start:last.end], unicode.IsSpace)})
		rest = rest[n:]
	}
	return chunks
}

// nextCut is how many pieces the next chunk takes. Once it is a quarter full, a
// heading ends it. Otherwise it ends at the last of the best seams that it can reach.
func nextCut(pieces []piece, limit int) int {
	best := 0
	for i := 1; i < len(pieces); i++ {
		worthIt := pieces[i-1].end-pieces[0].start >= limit/4
		if worthIt && (best == 0 || pieces[i].seam >= pieces[best].seam) {
			best = i
		}
		switch full := pieces[i].end-pieces[0].start > limit; {
		case worthIt && pieces[i].seam == heading, full && best == 0:
			return i
		case full:
			return best
		}
	}
	return len(pieces)
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(name)))
}

var (
	headingLine = regexp.MustCompile(`^ {0,3}#{1,6}[ \t]`)
	fenceLine   = regexp.MustCompile("^\\s*(```+|~~~+)")
)

// outline follows a text's structure, line by line.
type outline struct {
	markdown, afterBlank, afterHeading bool
	// fence is the mark that opened the present block of code.
	fence string
}

func (o *outline) seamBefore(line string) seam {
	found, isHeading := anyLine, o.markdown && o.fence == "" && headingLine.MatchString(line)
	switch {
	case o.afterHeading:
		found = afterHeading
	case isHeading:
		found = heading
	case o.afterBlank && (o.fence != "" || line[0] == ' ' || line[0] == '\t'):
		found = indentedParagraph
	case o.afterBlank:
		found = paragraph
	}
	o.afterBlank, o.afterHeading = false, isHeading
	if o.markdown {
		o.followFence(line)
	}
	return found
}

func (o *outline) followFence(line string) {
	switch mark := fenceLine.FindStringSubmatch(line); {
	case mark == nil:
	case o.fence == "":
		o.fence = mark[1]
	case strings.HasPrefix(mark[1], o.fence):
		o.fence = ""
	}
}

// piecesOf leaves out what is blank.
func piecesOf(text string, markdown bool, limit int) (pieces []piece) {
	outline, offset, number := outline{markdown: markdown}, 0, 0
	for line := range strings.SplitSeq(text, "\n") {
		start := offset
		offset, number = offset+len(line)+1, number+1
		if strings.TrimSpace(line) == "" {
			outline.afterBlank = true
			continue
		}
		for seam := outline.seamBefore(line); line != ""; seam = withinLine {
			n := fitting(line, limit)
			if strings.TrimSpace(line[:n]) != "" {
				pieces = append(pieces, piece{start, start + n, number, seam})
			}
			start, line = start+n, line[n:]
		}
	}
	return pieces
}

// fitting is how much of a line fits: up to a sentence's end, else a word's, else a character's.
func fitting(line string, limit int) int {
	if len(line) <= limit {
		return len(line)
	}
	for _, end := range []string{". ", "。", " "} {
		if i := strings.LastIndex(line[:limit], end); i >= limit/2 {
			return i + len(end)
		}
	}
	for !utf8.RuneStart(line[limit]) {
		limit--
	}
	return limit
}
