// Package jobinput reads a file of job inputs as people save one: in UTF-8, or
// UTF-16 with a byte order mark, with any line ending and with blank lines.
// It streams, and its errors name the line at fault.
package jobinput

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

// maxWrittenBytes bounds one input as it is written, indentation included.
const maxWrittenBytes = 4 * job.MaxInputBytes

// Inputs yields compact JSON values. An error is the last thing that it yields.
type Inputs = iter.Seq2[jsontext.Value, error]

// Lines reads each line that is not blank as a string, without the space around it.
func Lines(file io.Reader) Inputs {
	return func(yield func(jsontext.Value, error) bool) {
		scanner := bufio.NewScanner(decode(file))
		scanner.Buffer(nil, maxWrittenBytes)
		scanner.Split(splitLines)
		line := 1
		for ; scanner.Scan(); line++ {
			if text := bytes.TrimSpace(scanner.Bytes()); len(text) > 0 {
				if input, err := quote(text, line); !yield(input, err) || err != nil {
					return
				}
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(nil, tooLarge(line))
		} else if err != nil {
			yield(nil, err)
		}
	}
}

func decode(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// splitLines is bufio.ScanLines, for which a lone CR ends a line too.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	if end := bytes.IndexByte(line, '\r'); end >= 0 && end+1 < len(line) {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func quote(text []byte, line int) (jsontext.Value, error) {
	if err := checkText(text, line); err != nil {
		return nil, err
	}
	input, _ := jsontext.AppendQuote(nil, text) // Only text that is not UTF-8 fails.
	return bounded(input, line)
}

func bounded(input jsontext.Value, line int) (jsontext.Value, error) {
	if len(input) > job.MaxInputBytes {
		return nil, tooLarge(line)
	}
	return input, nil
}

func checkText(text []byte, line int) error {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return problem.New(problem.Invalid, "line %d is not UTF-8 text: save the file as UTF-8", line)
	}
	return nil
}

func tooLarge(line int) error {
	return problem.New(problem.Invalid, "line %d: an input may hold %d MiB at most: pass a path or a URL instead",
		line, job.MaxInputBytes>>20)
}
