package jobinput

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ecluse/ecluse/internal/problem"
)

const jsonSpace = " \t\r\n"

// Values reads JSON values, which may be pretty-printed. A file that holds one
// array and nothing else gives that array's elements.
func Values(file io.Reader) Inputs {
	return func(yield func(json.RawMessage, error) bool) {
		text := bufio.NewReaderSize(decode(file), maxWrittenBytes)
		head, err := text.Peek(maxWrittenBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, err)
			return
		}
		values := &valueReader{text: text, line: 1, inArray: isOneArray(head)}
		values.decoder = json.NewDecoder(values)
		if values.inArray {
			_, _ = values.decoder.Token() // the bracket that isOneArray saw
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

// isOneArray tells one array of inputs from inputs that are arrays. An array
// that does not end within head is too large to be an input.
func isOneArray(head []byte) bool {
	if !bytes.HasPrefix(bytes.TrimLeft(head, jsonSpace), []byte("[")) {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(head))
	return decoder.Decode(new(json.RawMessage)) != nil || !decoder.More()
}

// valueReader keeps the text that its decoder has read but not yet returned,
// to count lines and to bound what one value can hold in memory.
type valueReader struct {
	text    io.Reader
	decoder *json.Decoder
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

func (v *valueReader) next() (json.RawMessage, error) {
	if v.inArray && !v.decoder.More() {
		return nil, v.closeArray()
	}
	var value json.RawMessage
	if err := v.decoder.Decode(&value); err != nil {
		if errors.Is(err, io.EOF) && !v.inArray {
			return nil, io.EOF
		}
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
	return compact(value, line)
}

// closeArray returns io.EOF when the array ends, and the file with it.
func (v *valueReader) closeArray() error {
	if _, err := v.decoder.Token(); err != nil {
		return v.explain(err)
	}
	v.advance()
	if _, err := v.decoder.Token(); !errors.Is(err, io.EOF) {
		return v.notJSON("more follows the array")
	}
	return io.EOF
}

// explain words a failure to decode the pending value.
func (v *valueReader) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return v.notJSON("the file ends before a bracket or quote is closed")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return err
	}
	value := v.pending[v.gap():]
	// The decoder's own offset leaves out what Token has read.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(value)).Decode(new(json.RawMessage))); ok {
		if bytes.IndexByte(value[:min(len(value), int(syntax.Offset))], 0) >= 0 {
			return checkText(value, v.startLine())
		}
		if below := lineEnds(value[:max(syntax.Offset-1, 0)]); below > 0 {
			return v.notJSON(fmt.Sprintf("%v, at line %d", err, v.startLine()+below))
		}
	}
	return v.notJSON(err.Error())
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
