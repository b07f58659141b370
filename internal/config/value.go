package config

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ecluse/ecluse/internal/units"
)

// value is what stands under one key. When the key is absent, node is nil and
// every reading gives its default.
type value struct {
	r    *reader
	node *yaml.Node
	// The keys that lead here are parent and then key, which may be empty.
	parent, key string
	line        int
}

func (v value) present() bool { return v.node != nil }

func (v value) is(kind yaml.Kind) bool { return v.present() && v.node.Kind == kind && !isNull(v.node) }

// path is such as "hooks.reindex.timeout".
func (v value) path() string {
	if v.parent == "" || v.key == "" {
		return v.parent + v.key
	}
	return v.parent + "." + v.key
}

// mistake words one at this place. Its arguments must not come from the environment.
func (v value) mistake(format string, args ...any) Mistake {
	message := fmt.Sprintf(format, args...)
	if path := v.path(); path != "" {
		message = path + ": " + message
	}
	return Mistake{v.r.file, v.line, message}
}

// fail notes a mistake.
func (v value) fail(format string, args ...any) {
	v.r.fail(v.line, "%s", v.mistake(format, args...).Message)
}

// refuse notes err, which may quote the value. For a value from the environment
// it says only what was wanted.
func (v value) refuse(err error, want string) {
	switch {
	case err == nil:
	case v.fromEnvironment():
		v.fail("%q, filled in from the environment, is not %s", v.node.Value, want)
	default:
		v.fail("%v", err)
	}
}

// literal is the text as it is written, so 0123 keeps its zero.
func (v value) literal() (text string, ok bool) {
	switch {
	case !v.present():
	case v.r.isTagged(v.node):
		v.fail("put quotes around a value that starts with !")
	case isNull(v.node):
		v.fail("has no value: give it one, or remove the key")
	case v.node.Kind == yaml.SequenceNode:
		v.fail("takes one value, not a list: if the brackets are part of it, put quotes around it")
	case v.node.Kind == yaml.MappingNode:
		v.fail(`takes one value, not keys: if it starts with { or holds ": ", put quotes around it`)
	case strings.ContainsRune(v.node.Value, 0):
		v.fail("cannot hold a NUL character")
	default:
		return v.node.Value, true
	}
	return "", false
}

// list takes a single value for a list of one.
func (v value) list() []value {
	if !v.present() {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []value{v}
	}
	items := make([]value, len(v.node.Content))
	for i, item := range v.node.Content {
		items[i] = value{v.r, resolve(item), v.parent, v.key, item.Line}
	}
	return items
}

// filledList refuses an empty list, which could mean all or none.
func (v value) filledList() []value {
	items := v.list()
	if v.present() && len(items) == 0 {
		v.fail("the list is empty: add to it, or remove the key")
	}
	return items
}

// parsed is nil when the value is absent or wrong.
func (v value) parsed[T any](want string, parse func(string) (T, error)) *T {
	text, ok := v.text()
	if !ok {
		return nil
	}
	result, err := parse(text)
	if err != nil {
		v.refuse(err, want)
		return nil
	}
	return &result
}

func or[T any](set *T, fallback T) T {
	override(&fallback, set)
	return fallback
}

func (v value) boolean() *bool { return v.parsed("true or false", units.ParseBool) }

func (v value) count(most int) *int {
	return v.parsed(fmt.Sprintf("a whole number from 1 to %d", most), func(text string) (int, error) {
		count, err := units.ParseCount(text, 1, int64(most))
		return int(count), err
	})
}

func (v value) duration(least time.Duration) *time.Duration {
	duration := v.parsed("a duration such as 30s", units.ParseDuration)
	if duration != nil && *duration < least {
		v.fail("must be at least %s", units.FormatDuration(least))
		return nil
	}
	return duration
}

// choice is one of choices, in any letter case, or "" when absent or wrong.
func (v value) choice(choices ...string) string {
	want := "one of " + strings.Join(choices, ", ")
	return or(v.parsed(want, func(text string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(text, choice) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%q is not %s", text, want)
	}), "")
}
