// Package result turns a command's output or a reply's body into a job's result.
package result

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/secret"
)

// ReadBytes is how much output [From] needs: indented JSON is far larger than
// the result that it makes.
const ReadBytes = 4 * job.MaxResultBytes

// keptBytes of text still fit in a result if JSON spells each with six.
const keptBytes = job.MaxResultBytes / 8

// From returns output as JSON if it parses, else as a string without its last
// line ends, and nil if it is blank. NULs and bytes that are not UTF-8 become
// U+FFFD. Output that is too large gives a string with its start and a remark,
// since failing would repeat work that has been done.
func From(output []byte, masker secret.Masker, attempt job.Attempt) json.RawMessage {
	if len(output) <= ReadBytes {
		if whole := encode(output, masker); len(whole) <= job.MaxResultBytes {
			return whole
		}
	}
	remark := fmt.Sprintf("the result was cut, because it is larger than %d MiB", job.MaxResultBytes>>20)
	job.Note(attempt, "%s", remark)
	head := clean(masker.Head(output[:min(len(output), keptBytes)]))
	cut, _ := plainjson.Marshal(fmt.Sprintf("%s\n[%s]", head, remark)) // A string always encodes.
	return cut
}

func encode(output []byte, masker secret.Masker) json.RawMessage {
	if len(bytes.TrimSpace(output)) == 0 {
		return nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, clean(output)) == nil {
		return masker.JSON(compact.Bytes())
	}
	text := clean([]byte(masker.Text(string(output))))
	quoted, _ := plainjson.Marshal(string(bytes.TrimRight(text, "\r\n")))
	return quoted
}

func clean(text []byte) []byte {
	replacement := []byte("\uFFFD")
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	return bytes.ReplaceAll(bytes.ToValidUTF8(text, replacement), []byte{0}, replacement)
}
