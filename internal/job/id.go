package job

import (
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
)

// ID names a job. It is the nanosecond of its creation by the store's clock,
// so ids sort by age and differ between stores. Its text is "j" and base 36.
type ID int64

// BatchID names a batch, as ID does a job. Its text starts with "b".
type BatchID int64

const idBase = 36

func (id ID) String() string      { return "j" + strconv.FormatInt(int64(id), idBase) }
func (id BatchID) String() string { return "b" + strconv.FormatInt(int64(id), idBase) }

// Created is when the job was submitted.
func (id ID) Created() time.Time { return time.Unix(0, int64(id)).UTC() }

// Created is when the batch was submitted.
func (id BatchID) Created() time.Time { return ID(id).Created() }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (id BatchID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *BatchID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseBatchID(string(text))
	return err
}

// ParseID reads the text of a job's id.
func ParseID(text string) (ID, error) { return parseID[ID](text, "j", "job") }

// ParseBatchID reads the text of a batch's id.
func ParseBatchID(text string) (BatchID, error) { return parseID[BatchID](text, "b", "batch") }

func parseID[T ~int64](text, prefix, noun string) (T, error) {
	digits, found := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), prefix)
	n, err := strconv.ParseInt(digits, idBase, 64)
	if !found || err != nil || n <= 0 {
		return 0, problem.New(problem.Invalid, "%q is not a %s id: those look like %sdo4k2v9xq1mz", text, noun, prefix)
	}
	return T(n), nil
}
