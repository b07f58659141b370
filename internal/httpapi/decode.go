package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/wire"
)

// decodeBody reads a body as JSON, whatever its Content-Type. An empty body is {}.
func decodeBody(body io.Reader, into any) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return explain(err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	return decode(data, into)
}

// decode reads exactly one value, and refuses fields that it does not know.
func decode(data []byte, into any) error {
	if err := checkText(data); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return explain(err)
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return malformed("something follows the first value")
	}
	return nil
}

// decodeJobs reads {"jobs": [...]} one job at a time.
func decodeJobs(body *meteredBody) iter.Seq2[job.Options, error] {
	return func(yield func(job.Options, error) bool) {
		decoder := json.NewDecoder(transform.NewReader(body, unicode.BOMOverride(transform.Nop)))
		decoder.DisallowUnknownFields()
		err := expect(decoder, json.Delim('{'), "jobs", json.Delim('['))
		for number := 1; err == nil && decoder.More(); number++ {
			var options job.Options
			if err = explain(decoder.Decode(&options)); err == nil {
				err = checkText(options.Input)
			}
			if err != nil {
				err = fmt.Errorf("job %d: %w", number, err)
			} else if !yield(options, nil) {
				return
			}
			body.nextValue()
		}
		if err == nil {
			err = expect(decoder, json.Delim(']'), json.Delim('}'), io.EOF)
		}
		if err != nil {
			yield(job.Options{}, err)
		}
	}
}

// expect reads the given tokens, among which io.EOF is the end of the text.
func expect(decoder *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		got, err := decoder.Token()
		if err == io.EOF {
			got = err
		} else if err != nil {
			return explain(err)
		}
		if got != want {
			return problem.InField("jobs", errors.New(`a batch is one whole object of the form {"jobs": [{"input": …}, …]}`))
		}
	}
	return nil
}

// checkText refuses what encoding/json would let through in a raw value.
func checkText(data []byte) error {
	if !utf8.Valid(data) {
		return malformed("it is not UTF-8")
	}
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return problem.New(problem.Invalid, "the JSON nests more than %d levels deep: flatten it", maxNesting)
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}

func malformed(why string) error {
	return wire.NewProblem(http.StatusBadRequest, "the body is not valid JSON: "+why)
}

// explain words an error of encoding/json in the terms of the request.
func explain(err error) error {
	if err == nil || wire.ProblemOf(err) != nil {
		return err
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path also names embedded Go structs, and requests are flat.
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		if field == "" {
			return problem.New(problem.Invalid, "expected a JSON object, got %s", mismatch.Value)
		}
		return problem.InField(field, fmt.Errorf("%s: expected %s, got %s", field, jsonName(mismatch.Type), mismatch.Value))
	}
	if moment, ok := errors.AsType[*time.ParseError](err); ok {
		return notATime(moment.Value)
	}
	if quoted, found := strings.CutPrefix(err.Error(), "json: unknown field "); found {
		return problem.InField(strings.Trim(quoted, `"`),
			fmt.Errorf(`unknown field %s: /openapi.json lists the fields, and a job's own data goes under "input"`, quoted))
	}
	return malformed(err.Error())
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
