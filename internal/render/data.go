package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
)

// Data is an event as templates see it. It is decoded once, if one needs it.
type Data struct {
	fields func() (any, error)
}

// NewData prepares event for any number of templates.
func NewData(event job.Event) *Data {
	return &Data{fields: sync.OnceValues(func() (any, error) {
		encoded, err := plainjson.Marshal(event)
		if err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		var fields any
		err = decoder.Decode(&fields)
		return withNumbers(fields), err
	})}
}

// withNumbers makes numbers fit for lt and gt, where that changes no digit.
func withNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = withNumbers(item)
		}
	case []any:
		for i, item := range value {
			value[i] = withNumbers(item)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		if fraction, err := value.Float64(); err == nil {
			if spelt, _ := json.Marshal(fraction); string(spelt) == value.String() {
				return fraction
			}
		}
	}
	return value
}

func functions() template.FuncMap {
	return template.FuncMap{
		"json":       func(value any) (encoded, error) { text, err := plainjson.Marshal(value); return encoded(text), err },
		"join":       join,
		"firstLine":  func(text string) string { line, _, _ := strings.Cut(text, "\n"); return strings.TrimSpace(line) },
		braceName:    func() ownText { return "{" },
		"urlquery":   fmt.Sprint, // Values are escaped anyway, and must not be twice.
		setApartName: setApart,
		optionalName: optional,
	}
}

func join(separator string, items []any) (string, error) {
	texts := make([]string, len(items))
	for i, item := range items {
		spelt, err := spell(item)
		if err != nil {
			return "", err
		}
		texts[i] = spelt.text
	}
	return strings.Join(texts, separator), nil
}

// optional follows a path of fields, and gives nil where it ends early.
func optional(value any, path ...string) any {
	for _, name := range path {
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	return value
}
