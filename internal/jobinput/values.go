package jobinput

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"

	"github.com/ecluse/ecluse/internal/problem"
)

const jsonSpace = " \t\r\n"

// Values reads JSON values, which may be pretty-printed. A file that holds one
// array and nothing else gives that array's elements.
func Values(file io.Reader) Inputs {
	return func(yield func(jsontext.Value, error) bool) {
		text := bufio.NewReaderSize(decode(file), maxWrittenBytes)
		head, err := text.Peek(maxWrittenBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, err)
			return
		}
		values := &valueReader{text: text, line: 1, inArray: isOneArray(head)}
		values.decoder = newDecoder(values)
		if values.inArray {
			_, _ = values.decoder.ReadToken() // the bracket that isOneArray saw
			values.advance()
		}
		for {
			input, err := values.next()
			if errors.Is(err, io.EOF) || !yield(input, err) || err != nil {
				return
			}
		}
	}
}

// newDecoder checks the grammar alone: what an input's names and escapes mean is up to its hook.
func newDecoder(text io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// isOneArray tells one array of inputs from inputs that are arrays. An array
// that does not end within head is too large to be an input.
func isOneArray(head []byte) bool {
	decoder := newDecoder(bytes.NewBuffer(head))
	return decoder.PeekKind() == jsontext.KindBeginArray &&
		(decoder.SkipValue() != nil || errors.Is(decoder.SkipValue(), io.EOF))
}

// valueReader keeps the text that its decoder has read but not yet returned,
// to count lines and to bound what one value can hold in memory.
type valueReader struct {
	text    io.Reader
	decoder *jsontext.Decoder
	inArray bool

	pending []byte
	// offset and line are those of the start of pending; last is the byte before it.
	offset int64
	line   int
	last   byte
}

func (v *valueReader) Read(buffer []byte) (int, error) {
	if len(v.pending) > maxWrittenBytes {
		return 0, tooLarge(v.startLine())
	}
	n, err := v.text.Read(buffer)
	v.pending = append(v.pending, buffer[:n]...)
	return n, err
}

func (v *valueReader) next() (jsontext.Value, error) {
	if v.inArray && v.decoder.PeekKind() == jsontext.KindEndArray {
		return nil, v.closeArray()
	}
	value, err := v.decoder.ReadValue()
	if err != nil {
		return nil, v.explain(err)
	}
	line := v.startLine()
	// Read as JSON, the line 2027-01-04 would be five numbers.
	runsOn := v.offset > 0 && line == v.line && (v.last != '}' || value[0] != '{')
	if runsOn && !v.inArray {
		return nil, v.notJSON("more follows the first value")
	}
	if err := checkText(value, line); err != nil {
		return nil, err
	}
	v.advance()
	input := value.Clone()
	_ = input.Compact() // The decoder has checked it.
	return bounded(input, line)
}

// closeArray returns io.EOF when the array ends, and the file with it.
func (v *valueReader) closeArray() error {
	if _, err := v.decoder.ReadToken(); err != nil {
		return v.explain(err)
	}
	v.advance()
	if _, err := v.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return v.notJSON("more follows the array")
	}
	return io.EOF
}

// explain words a failure to decode the pending value.
func (v *valueReader) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return cmp.Or(errors.Unwrap(err), err) // The decoder wraps what Read returned.
	case errors.Is(err, io.ErrUnexpectedEOF):
		return v.notJSON("the file ends before a bracket or quote is closed")
	}
	upToFault := v.pending[:min(int(syntax.ByteOffset-v.offset)+1, len(v.pending))]
	if bytes.IndexByte(upToFault, 0) >= 0 {
		return checkText(upToFault, v.startLine())
	}
	if line := v.line + lineEnds(upToFault[:len(upToFault)-1]); line > v.startLine() {
		return v.notJSON(fmt.Sprintf("%v, at line %d", syntax.Err, line))
	}
	return v.notJSON(syntax.Err.Error())
}

func (v *valueReader) notJSON(why string) error {
	return problem.New(problem.Invalid, "line %d is not JSON (%s): mend it, or use --lines for plain text", v.startLine(), why)
}

// gap is the length of what separates the pending value from the one before.
func (v *valueReader) gap() int {
	separators := jsonSpace
	if v.inArray {
		separators += ","
	}
	return len(v.pending) - len(bytes.TrimLeft(v.pending, separators))
}

func (v *valueReader) startLine() int { return v.line + lineEnds(v.pending[:v.gap()]) }

// advance drops the text of what the decoder has just returned.
func (v *valueReader) advance() {
	used := v.decoder.InputOffset() - v.offset
	v.line += lineEnds(v.pending[:used])
	v.offset, v.last, v.pending = v.offset+used, v.pending[used-1], v.pending[used:]
}

func lineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
