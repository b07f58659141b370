package secret

import (
	"bytes"
	"io"
	"slices"
)

// Stream masks what passes through it, even a secret split between writes. It
// holds back only an end that may begin one. It is not safe for concurrent use.
type Stream struct {
	masker Masker
	out    io.Writer
	err    error
	held   []byte
	// covered counts the first bytes of held for which a mask is already out.
	covered int
	// keepLength gives a star for each byte, so that a file's offsets stay right.
	keepLength bool
	changed    bool
}

// Stream returns a writer to out, to be flushed at the end.
func (m Masker) Stream(out io.Writer) *Stream { return &Stream{masker: m, out: out} }

func (s *Stream) Write(p []byte) (int, error) {
	text := p
	if len(s.held) > 0 {
		s.held = append(s.held, p...)
		text = s.held
	}
	cut := s.masker.undecided(text)
	s.emit(text, cut)
	s.held = append(s.held[:0], text[cut:]...)
	return len(p), s.err
}

// Flush writes what was held back.
func (s *Stream) Flush() error {
	s.emit(s.held, len(s.held))
	s.held = nil
	return s.err
}

// emit writes text up to cut. Secrets that overlap share one mask.
func (s *Stream) emit(text []byte, cut int) {
	done := s.covered
	for _, found := range s.masker.spans(text) {
		if found.start >= cut {
			break
		}
		s.changed = true
		if found.start >= done {
			s.put(text[done:found.start])
			if !s.keepLength {
				s.put([]byte(mask))
			}
			done = found.start
		}
		if s.keepLength && found.end > done {
			s.put(bytes.Repeat([]byte{'*'}, found.end-done))
		}
		done = max(done, found.end)
	}
	if done < cut {
		s.put(text[done:cut])
	}
	s.covered = max(done-cut, 0)
}

func (s *Stream) put(p []byte) {
	if s.err == nil && len(p) > 0 {
		_, s.err = s.out.Write(p)
	}
}

type span struct{ start, end int }

// spans finds every secret in text, in order of start.
func (m Masker) spans(text []byte) []span {
	var found []span
	for _, form := range m.forms {
		for from := 0; ; from++ {
			at := bytes.Index(text[from:], form)
			if at < 0 {
				break
			}
			from += at
			found = append(found, span{from, from + len(form)})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	return found
}

// undecided returns where the longest end of text that may begin a secret starts.
func (m Masker) undecided(text []byte) int {
	cut := len(text)
	for _, form := range m.forms {
		for at := max(len(text)-len(form)+1, 0); at < cut; at++ {
			if text[at] == form[0] && bytes.HasPrefix(form, text[at:]) {
				cut = at
			}
		}
	}
	return cut
}
