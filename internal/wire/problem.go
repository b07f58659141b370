package wire

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/problem"
)

// Problem is an RFC 9457 document.
type Problem = huma.ErrorModel

// statuses is read both ways, and the first match wins.
var statuses = [...]struct {
	kind   problem.Kind
	status int
}{
	{problem.Invalid, http.StatusUnprocessableEntity},
	{problem.Invalid, http.StatusBadRequest},
	{problem.NotFound, http.StatusNotFound},
	{problem.Conflict, http.StatusConflict},
	{problem.TooLarge, http.StatusRequestEntityTooLarge},
	{problem.Unauthorized, http.StatusUnauthorized},
	{problem.Forbidden, http.StatusForbidden},
	{problem.Unavailable, http.StatusServiceUnavailable},
	{problem.Unavailable, http.StatusBadGateway},
	{problem.Unavailable, http.StatusGatewayTimeout},
}

// NewProblem describes a refusal.
func NewProblem(status int, detail string) *Problem {
	return &Problem{Status: status, Title: http.StatusText(status), Detail: detail}
}

// InternalProblem stands for an error that is not safe to show.
func InternalProblem() *Problem {
	return NewProblem(http.StatusInternalServerError, "the server met an error: its log says which")
}

// ProblemOf describes err, or returns nil when err is not safe to show.
func ProblemOf(err error) *Problem {
	if document, ok := errors.AsType[*Problem](err); ok {
		return NewProblem(document.Status, err.Error())
	}
	known, ok := errors.AsType[*problem.Error](err)
	if !ok {
		return nil
	}
	for _, row := range statuses {
		if row.kind != known.Kind {
			continue
		}
		document := NewProblem(row.status, err.Error())
		if known.Field != "" {
			document.Errors = []*huma.ErrorDetail{{Location: known.Field, Message: known.Error()}}
		}
		return document
	}
	return nil
}

// ErrorOf is the reverse of ProblemOf.
func ErrorOf(document *Problem) error {
	cause := errors.New(document.Detail)
	for _, row := range statuses {
		if row.status != document.Status {
			continue
		}
		known := &problem.Error{Kind: row.kind, Err: cause}
		if len(document.Errors) > 0 {
			known.Field = document.Errors[0].Location
		}
		return known
	}
	return cause
}
