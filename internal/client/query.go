package client

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/wire"
)

func projectPath(project string) string {
	return "/projects/" + url.PathEscape(cmp.Or(project, wire.OnlyProject))
}

// query holds parameters, of which the empty ones are not sent.
type query map[string]string

func (q query) encode() string {
	values := url.Values{}
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "?" + values.Encode()
}

// text spells a parameter, and leaves out its zero value.
func text[T comparable](value T) string {
	if value == *new(T) {
		return ""
	}
	if moment, ok := any(value).(time.Time); ok {
		return moment.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

func commas[T comparable](values []T) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, ",")
}
