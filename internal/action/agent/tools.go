package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ecluse/ecluse/internal/model"
)

const (
	// resultBytes bounds what one call of a tool adds to the conversation.
	resultBytes      = 16_000
	mostCalls        = 16
	maxArgumentBytes = 4096
)

// arguments are those of every tool.
type arguments struct {
	Path   string      `json:"path"`
	Text   string      `json:"text"`
	Commit string      `json:"commit"`
	Line   json.Number `json:"line"`
}

type tool struct {
	name, description string
	// properties are the members of its JSON Schema.
	properties, required string
	run                  func(v *view, ctx context.Context, args arguments) (string, error)
}

func tools() []tool {
	const folder = `"path": {"type": "string", "description": "A file or folder, from the repository's root. Default: the root"}`
	return []tool{
		{"list", "List a folder, with the size of each file.", folder, "", (*view).list},
		{"read", "Read a text file, with line numbers. A long one comes in parts.",
			`"path": {"type": "string"}, "line": {"type": "integer", "description": "The line to start at. Default: 1"}`, "path", (*view).read},
		{"search", "Find the lines that hold a text, in any letter case. The text is not a regular expression.",
			`"text": {"type": "string"}, ` + folder, "text", (*view).search},
		{"diff", "Show what a commit changed.",
			`"commit": {"type": "string", "description": "The id of this commit or an earlier one. Default: this one"}, ` + folder, "", (*view).diff},
	}
}

func toolList() (list []model.Tool) {
	for _, t := range tools() {
		schema := fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": %q}`, t.properties, strings.Fields(t.required))
		list = append(list, model.Tool{Name: t.name, Description: t.description, Parameters: json.RawMessage(schema)})
	}
	return list
}

// misuse is an error that the model is told of, and can mend.
type misuse string

func (m misuse) Error() string { return string(m) }

func misused(format string, args ...any) error { return misuse(fmt.Sprintf(format, args...)) }

// parse checks that a call is well formed. A nil view has no tools.
func (v *view) parse(call model.ToolCall) (_ tool, args arguments, _ error) {
	name, text := call.Function.Name, cmp.Or(strings.TrimSpace(string(call.Function.Arguments)), "{}")
	i := slices.IndexFunc(tools(), func(t tool) bool { return t.name == name })
	switch {
	case v == nil:
		return tool{}, args, misused("there are no tools, and so no %.60q", name)
	case i < 0:
		return tool{}, args, misused("there is no tool %.60q, only list, read, search and diff", name)
	case len(text) > maxArgumentBytes || json.Unmarshal([]byte(text), &args) != nil:
		return tool{}, args, misused("the arguments of %s are not a JSON object that fits its schema: %.100q", name, text)
	}
	t := tools()[i]
	if t.required == "path" && args.Path == "" || t.required == "text" && args.Text == "" {
		return t, args, misused("%s needs the argument %q", name, t.required)
	}
	return t, args, nil
}

func (v *view) allMistaken(calls []model.ToolCall) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call model.ToolCall) bool {
		_, _, err := v.parse(call)
		return err == nil
	})
}

// use runs a call, and returns what the model is told. An error is not the model's fault.
func (v *view) use(ctx context.Context, call model.ToolCall) (output string, err error) {
	t, args, err := v.parse(call)
	if err == nil {
		args.Path, err = inside(args.Path)
	}
	if err == nil {
		output, err = t.run(v, ctx, args)
	}
	if mistake, mendable := errors.AsType[misuse](err); mendable {
		return "error: " + string(mistake), nil
	}
	return strings.ToValidUTF8(output, "\uFFFD"), err
}

// inside returns a path as git spells it, with "" for the root.
func inside(given string) (string, error) {
	clean := path.Clean(strings.TrimLeft(given, "/"))
	switch {
	case clean == ".":
		return "", nil
	case !fs.ValidPath(clean) || strings.ContainsFunc(clean, unicode.IsControl):
		return "", misused("%q is not a path within the repository", given)
	default:
		return clean, nil
	}
}
