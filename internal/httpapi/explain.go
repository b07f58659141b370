package httpapi

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/wire"
)

// explain words an error of decoding in the terms of the request.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*wire.Problem](err); ok {
		return refusal
	}
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return refusal
	}
	if moment, ok := errors.AsType[*time.ParseError](err); ok {
		return notATime(moment.Value)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return malformed(fmt.Sprintf("%v, after %d bytes", syntax.Err, syntax.ByteOffset))
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return explainMismatch(mismatch)
	}
	return malformed(err.Error())
}

func explainMismatch(mismatch *json.SemanticError) error {
	at := mismatch.JSONPointer
	if errors.Is(mismatch, json.ErrUnknownName) {
		return problem.InField(at.LastToken(),
			fmt.Errorf(`unknown field %q: /openapi.json lists the fields, and a job's own data goes under "input"`, at.LastToken()))
	}
	// An element goes by the name of its array.
	if _, err := strconv.Atoi(at.LastToken()); err == nil {
		at = at.Parent()
	}
	if at == "" {
		return problem.New(problem.Invalid, "expected a JSON object, got %s", found(mismatch))
	}
	return problem.InField(at.LastToken(), fmt.Errorf("%s: expected %s, got %s", at.LastToken(), jsonName(mismatch.GoType), found(mismatch)))
}

func found(mismatch *json.SemanticError) string {
	switch kind := mismatch.JSONKind; {
	case kind == jsontext.KindBeginObject:
		return "object"
	case kind == jsontext.KindBeginArray:
		return "array"
	case kind == jsontext.KindNumber && mismatch.JSONValue != nil:
		return fmt.Sprintf("%.40s", mismatch.JSONValue)
	default:
		return kind.String()
	}
}

func malformed(why string) error {
	return wire.NewProblem(http.StatusBadRequest, "the body is not valid JSON: "+why)
}

func notATime(text any) error {
	return problem.New(problem.Invalid, "%q is not a time: write it like 2027-01-31T09:00:00Z", text)
}

func jsonName(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String || t.Implements(reflect.TypeFor[fmt.Stringer]()):
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "an array"
	case t.Kind() == reflect.Map || t.Kind() == reflect.Struct:
		return "an object"
	default:
		return "a whole number"
	}
}
