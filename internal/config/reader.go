package config

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ecluse/ecluse/internal/spelling"
)

// reader turns one file into a Project. It notes each mistake and carries on.
type reader struct {
	// file is the path as it was given, for messages.
	file      string
	lines     []string
	lookupEnv func(string) (string, bool)
	// settings are the variables that have filled in a name or a limit.
	settings map[string]string

	project  *Project
	nameLine int
	mistakes Mistakes
	// references are the names that hooks use, checked once all are declared.
	references []reference
	// indexes are the hooks so far that say where their index is.
	indexes []*Hook
}

func newReader(file string, lookupEnv func(string) (string, bool)) *reader {
	return &reader{file: file, lookupEnv: lookupEnv, settings: map[string]string{}}
}

func (r *reader) fail(line int, format string, args ...any) {
	switch {
	case len(r.mistakes) < maxMistakes:
		r.mistakes = append(r.mistakes, Mistake{r.file, line, fmt.Sprintf(format, args...)})
	case len(r.mistakes) == maxMistakes:
		r.mistakes = append(r.mistakes, Mistake{r.file, 0, fmt.Sprintf("only the first %d mistakes are listed", maxMistakes)})
	}
}

// suggest spares the search once no more mistakes are listed.
func (r *reader) suggest(word string, known iter.Seq[string]) string {
	if len(r.mistakes) >= maxMistakes {
		return ""
	}
	return spelling.Suggest(word, slices.Collect(known))
}

// unsetIn returns the error for the variables that read found unset.
func (r *reader) unsetIn(read func()) error {
	before := len(r.project.unset)
	read()
	return r.project.unset[before:].asError()
}
