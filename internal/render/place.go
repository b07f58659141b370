package render

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"unicode"
)

// Place is where a template's output lands, which decides how values are escaped.
type Place struct {
	check func(source string) error
	join  func(pieces []piece) (string, error)
}

// Escaped is a place whose values go through escape, such as a chat message.
func Escaped(escape func(value string) string) Place {
	return Place{join: func(pieces []piece) (string, error) { return joinEscaped(pieces, escape), nil }}
}

// Text is a place where values stand as they are.
func Text() Place { return Escaped(func(value string) string { return value }) }

// Header is a header's value. Line breaks and other controls become spaces.
func Header() Place { return Escaped(OneLine) }

// JSON is a JSON document. A value inside a string is escaped as part of it,
// and one outside keeps its type.
func JSON() Place { return Place{join: joinJSON} }

// Body is a request body of the given Content-Type. An empty one means JSON.
func Body(contentType string) Place {
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch media = strings.TrimSpace(media); {
	case media == "", strings.HasSuffix(media, "/json"), strings.HasSuffix(media, "+json"):
		return JSON()
	case strings.Contains(media, "json"): // JSON Lines is not one document.
		return Place{join: func(pieces []piece) (string, error) { return joinJSONText(pieces), nil }}
	case media == "application/x-www-form-urlencoded":
		return Escaped(url.QueryEscape)
	case strings.HasSuffix(media, "xml"), media == "text/html":
		return Escaped(html.EscapeString)
	default:
		return Text()
	}
}

// OneLine replaces each control character in text with a space.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func joinEscaped(pieces []piece, escape func(string) string) string {
	var out strings.Builder
	for _, p := range pieces {
		if p.kind == ownKind {
			out.WriteString(p.text)
		} else {
			out.WriteString(escape(p.text))
		}
	}
	return out.String()
}

func joinJSON(pieces []piece) (string, error) {
	text := joinJSONText(pieces)
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return "", fmt.Errorf("the template does not yield JSON (%w); mend it, or set a Content-Type header", err)
	}
	return text, nil
}

func joinJSONText(pieces []piece) string {
	var out strings.Builder
	var inString, afterBackslash bool
	for _, p := range pieces {
		switch {
		case p.kind == ownKind:
			for _, c := range []byte(p.text) {
				inString = inString != (c == '"' && !afterBackslash)
				afterBackslash = inString && c == '\\' && !afterBackslash
			}
			out.WriteString(p.text)
		case inString:
			if afterBackslash { // It would undo the value's first escape.
				out.WriteByte('\\')
				afterBackslash = false
			}
			quoted := quote(p.text)
			out.WriteString(quoted[1 : len(quoted)-1])
		case p.kind == stringKind:
			out.WriteString(quote(p.text))
		case p.kind == nullKind:
			out.WriteString("null")
		default:
			out.WriteString(p.text)
		}
	}
	return out.String()
}
