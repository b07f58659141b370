package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/problem"
)

// maxMistakes bounds the list for a file that is not a project file at all.
const maxMistakes = 200

// Mistake is one thing wrong in a file. It quotes no value of the environment.
type Mistake struct {
	File string `json:"file"`
	// Line is zero when the whole file is at fault.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (m Mistake) String() string {
	if m.Line == 0 {
		return m.File + ": " + m.Message
	}
	return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Message)
}

// Mistakes is inside every error of this package, for errors.As to find.
type Mistakes []Mistake

func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, mistake := range m {
		lines[i] = mistake.String()
	}
	return strings.Join(lines, "\n")
}

// asError returns nil for no mistakes, and otherwise sorts them. An anchor may
// bring the same one several times.
func (m Mistakes) asError() error {
	if len(m) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(m), func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return &problem.Error{Kind: problem.Invalid, Err: Mistakes(slices.Compact(sorted))}
}
