package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var misplacedSpace = regexp.MustCompile(`^ *(?:[\w.-]+:|-)?\x{a0}`)

// syntaxHints pair what a line that YAML refused looks like with its likely mend.
var syntaxHints = []struct {
	sign *regexp.Regexp
	mend string
}{
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("^```"), "remove the lines of backticks around the text"},
	{regexp.MustCompile(`[\[{].*[^"']\$\{`), "inside [ ] or { }, put quotes around a value that holds ${NAME}"},
	{regexp.MustCompile(`[:\[,-] *(?:[*!@%` + "`" + `]|\{\{)`), "put quotes around a value that starts with *, !, @ or {{"},
	{regexp.MustCompile(`: .*: `), `put quotes around a value that holds ": "`},
	{regexp.MustCompile(``), "check the indentation, quotes and brackets here and just above"},
}

func (r *reader) failSyntax(err error) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		r.fail(0, "not valid YAML: %v", err)
		return
	}
	line := syntax.Mark.Line
	// An unclosed quote or bracket, or a key with no colon, is noticed only further down.
	if opened := syntax.ContextMark.Line; opened > 0 && !strings.Contains(syntax.ContextMsg, "block") && !strings.Contains(syntax.Message, "tab") {
		line = opened
	}
	line = min(line, len(r.lines))
	// YAML takes a non-breaking space for text, and stumbles on a later line.
	if at := slices.IndexFunc(r.lines[:line], misplacedSpace.MatchString); at >= 0 {
		r.fail(at+1, "not valid YAML: replace the non-breaking spaces on this line with plain ones")
		return
	}
	for _, hint := range syntaxHints {
		if hint.sign.MatchString(r.lines[max(line, 1)-1]) {
			r.fail(line, "not valid YAML (%s): %s", syntax.Message, hint.mend)
			return
		}
	}
}
