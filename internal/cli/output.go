package cli

import (
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/terminal"
)

// result prints value as JSON under --json, and otherwise calls forPeople.
func (c *cli) result(value any, forPeople func()) error {
	if c.options.json {
		return c.printJSON(value)
	}
	forPeople()
	return nil
}

func (c *cli) printJSON(value any) error {
	document, err := c.marshal(value)
	if err == nil {
		_, err = os.Stdout.WriteString(document + "\n")
	}
	return err
}

// marshal indents for a terminal, and gives a pipe one line.
func (c *cli) marshal(value any) (string, error) {
	marshal := plainjson.Marshal
	if c.stdout.Interactive() {
		marshal = plainjson.Indented
	}
	document, err := marshal(value)
	return string(terminal.EscapeJSON(document)), err
}

// jsonLines escapes the JSON that is written to it, a whole line at a time.
type jsonLines struct{ to io.Writer }

func (j jsonLines) Write(line []byte) (int, error) {
	_, err := j.to.Write(terminal.EscapeJSON(line))
	return len(line), err
}

// orEmpty makes a nil list print as [] and not as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// hint spells a command to copy, with the flags that lead to the same data.
func (c *cli) hint(args ...any) terminal.Line {
	words := []any{"ecluse"}
	flag := func(name, value string) {
		if value != "" {
			words = append(words, name, shellQuote(value))
		}
	}
	words = append(words, args...)
	for _, path := range c.typed.configs {
		flag("-c", path)
	}
	flag("--data", c.typed.data)
	flag("--server", c.typed.server)
	if c.typed.database != "" {
		words = append(words, "--database", "URL") // the real one may hold a password
	}
	return terminal.Cyan.Of(terminal.Join(" ", words...).String())
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
