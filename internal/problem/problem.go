// Package problem holds the errors that are safe to show to whoever asked,
// with the kind that picks their exit code and HTTP status.
package problem

import (
	"errors"
	"fmt"
)

// Kind says whose fault a problem is.
type Kind string

// The kinds of problem. [IsUsage] says which exit with 2; the rest exit with 1.
const (
	Invalid      Kind = "invalid"
	NotFound     Kind = "not-found"
	Conflict     Kind = "conflict"
	TooLarge     Kind = "too-large"
	Unauthorized Kind = "unauthorized"
	Forbidden    Kind = "forbidden"
	Unavailable  Kind = "unavailable"
)

// Error names a cause and, where there is one, its mend. It holds no secret.
type Error struct {
	Kind Kind
	// Field is the request field at fault, as its JSON spells it, or empty.
	Field string
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// New formats a problem as fmt.Errorf does.
func New(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// InField blames err on one field of a request.
func InField(field string, err error) error {
	return &Error{Kind: Invalid, Field: field, Err: err}
}

// Undeclared says that a field names something that no project file declares.
func Undeclared(field, format string, args ...any) error {
	return &Error{Kind: NotFound, Field: field, Err: fmt.Errorf(format, args...)}
}

// IsUsage reports whether err is a mistake in what was asked: an invalid value
// or an undeclared name.
func IsUsage(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && (known.Kind == Invalid || known.Kind == NotFound && known.Field != "")
}

// KindOf returns the kind of err, or "" when err is not a problem.
func KindOf(err error) Kind {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return ""
}
