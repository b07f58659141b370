// Package render fills Go templates from an event, and escapes every value for
// the place where it lands. Fields have the names of the event's JSON.
//
// A template first yields its own text with each value set apart, and its
// [Place] then joins the pieces. So no branch, loop or function can put a value
// in the output unescaped.
package render

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/retry"
)

// maxBytes bounds what one template may yield.
const maxBytes = 64 << 20

// Template is a parsed template, safe for concurrent use.
type Template struct {
	name   string
	source string
	place  Place
	parsed *template.Template // nil when the source has no action
}

// Parse checks source for use in place. Its errors read well after the name of
// the setting, which Render puts in its own.
func Parse(name, source string, place Place) (*Template, error) {
	if strings.Contains(source, fence) {
		return nil, problem.New(problem.Invalid, "a template cannot hold a NUL character")
	}
	if place.check != nil {
		if err := place.check(source); err != nil {
			return nil, err
		}
	}
	t := &Template{name: name, source: source, place: place}
	if !strings.Contains(source, "{{") {
		return t, nil
	}
	parsed, err := template.New("t").Option("missingkey=error").Funcs(functions()).Parse(source)
	if err != nil {
		return nil, problem.New(problem.Invalid, "bad template: %s", reword(err))
	}
	for _, defined := range parsed.Templates() {
		rewrite(defined.Root)
	}
	t.parsed = parsed
	return t, nil
}

// Literal returns a template that yields text as it is. A value pasted into a
// template before Parse, such as a password, should go through it.
func Literal(text string) string {
	const brace = "{{" + braceName + "}}"
	text = strings.ReplaceAll(text, "{{", brace+brace)
	if rest, open := strings.CutSuffix(text, "{"); open {
		return rest + brace // It would join the braces of an action that follows.
	}
	return text
}

// Render fills the template. Its errors are permanent.
func (t *Template) Render(data *Data) (string, error) {
	text, err := t.fill(data)
	if err != nil {
		return "", &retry.Error{Verdict: retry.VerdictPermanent, Kind: "template", Err: fmt.Errorf("%s: %w", t.name, err)}
	}
	return text, nil
}

func (t *Template) fill(data *Data) (string, error) {
	if t.parsed == nil {
		return t.source, nil
	}
	fields, err := data.fields()
	if err != nil {
		return "", err
	}
	var out boundedText
	if err := t.parsed.Execute(&out, fields); err != nil {
		return "", errors.New(reword(err))
	}
	return t.place.join(split(out.String()))
}

type boundedText struct{ strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.Len()+len(p) > maxBytes {
		return 0, fmt.Errorf("the template yields more than %d MiB", maxBytes>>20)
	}
	return b.Builder.Write(p)
}

var (
	position     = regexp.MustCompile(`^template: t:[\d:]+ (?:executing "[^"]*" )?`)
	missingField = regexp.MustCompile(`^at <(.*)>: (?:map has no entry for key|nil pointer evaluating|can't evaluate field)`)
)

// reword takes text/template's own terms out of an error.
func reword(err error) string {
	message := position.ReplaceAllString(err.Error(), "")
	if found := missingField.FindStringSubmatch(message); found != nil {
		return fmt.Sprintf(`the event has no %s; mend the name, or give a default: {{or %[1]s "none"}}`, found[1])
	}
	return message
}
