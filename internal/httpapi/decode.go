package httpapi

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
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

// requestRules refuse a field that is not known. An input's names and escapes are
// its hook's business, so checkText alone judges the text.
func requestRules() json.Options {
	return json.JoinOptions(json.RejectUnknownMembers(true), jsonv1.ParseTimeWithLooseRFC3339(true),
		json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// decode reads exactly one value.
func decode(data []byte, into any) error {
	if err := checkText(data); err != nil {
		return err
	}
	return explain(json.Unmarshal(data, into, requestRules()))
}

// decodeJobs reads {"jobs": [...]} one job at a time.
func decodeJobs(body *meteredBody) iter.Seq2[job.Options, error] {
	return func(yield func(job.Options, error) bool) {
		decoder := jsontext.NewDecoder(transform.NewReader(body, unicode.BOMOverride(transform.Nop)), requestRules())
		err := expect(decoder, jsontext.BeginObject, jsontext.String("jobs"), jsontext.BeginArray)
		for number := 1; err == nil && decoder.PeekKind() != jsontext.KindEndArray; number++ {
			var options job.Options
			if err = explain(json.UnmarshalDecode(decoder, &options)); err == nil {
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
			err = expect(decoder, jsontext.EndArray, jsontext.EndObject, jsontext.Token{})
		}
		if err != nil {
			yield(job.Options{}, err)
		}
	}
}

// expect reads the given tokens, among which the zero token is the end of the text.
func expect(decoder *jsontext.Decoder, tokens ...jsontext.Token) error {
	for _, want := range tokens {
		got, err := decoder.ReadToken()
		if err != nil && err != io.EOF {
			return explain(err)
		}
		if got.Kind() != want.Kind() || got.String() != want.String() {
			return problem.InField("jobs", errors.New(`a batch is one whole object of the form {"jobs": [{"input": …}, …]}`))
		}
	}
	return nil
}

// checkText refuses bytes that are not UTF-8, and nesting past the limit.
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
