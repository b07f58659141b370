package config

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ecluse/ecluse/internal/job"
)

// entry is a key of a mapping, with its value.
type entry struct {
	key string
	value
}

const expectedKeys = `expected keys here, each written "key: value" with a space after the colon and no dash in front`

// keyless reports whether v is a single value or a list.
func (v value) keyless() bool { return v.is(yaml.ScalarNode) || v.is(yaml.SequenceNode) }

// entries lists a mapping's keys, its own before those that << merges in. A key
// with nothing under it is an empty mapping.
func (v value) entries() []entry {
	if v.keyless() {
		v.fail(expectedKeys)
	}
	if !v.is(yaml.MappingNode) {
		return nil
	}
	var own, merged []entry
	lines, path := map[string]int{}, v.path()
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := resolve(pair[0])
		child := value{v.r, resolve(pair[1]), path, shown(key.Value), pair[0].Line}
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			v.fail("put quotes around a value that starts with {{")
		case key.ShortTag() == "!!merge":
			child.key = ""
			for _, source := range child.list() {
				merged = append(merged, source.entries()...)
			}
		case repeated:
			child.fail("is already set on line %d: remove one of the two", first)
		default:
			lines[key.Value] = child.line
			own = append(own, entry{key.Value, child})
		}
	}
	for _, inherited := range merged {
		if _, overridden := lines[inherited.key]; !overridden {
			lines[inherited.key] = inherited.line
			own = append(own, inherited)
		}
	}
	return own
}

var plainKey = regexp.MustCompile(`^[\w.-]{1,64}$`)

// shown is a key as a path shows it.
func shown(key string) string {
	if plainKey.MatchString(key) {
		return key
	}
	return strconv.Quote(key[:min(len(key), job.MaxNameBytes)])
}

// fields is a mapping whose keys are fixed. It knows those that were asked for,
// so that no list of them has to be kept beside the code that reads them.
type fields struct {
	value
	given []entry
	known []string
}

// fields leaves a value with no keys for done to refuse, once it can name them.
func (v value) fields() *fields {
	f := &fields{value: value{v.r, v.node, v.path(), "", v.line}}
	if !v.keyless() {
		f.given = v.entries()
	}
	return f
}

func (f *fields) get(key string) value {
	if f.present() && !slices.Contains(f.known, key) {
		f.known = append(f.known, key)
	}
	for _, given := range f.given {
		if given.key == key {
			return given.value
		}
	}
	return value{r: f.r, parent: f.parent, key: key, line: f.line}
}

// need is get for a key that must be there.
func (f *fields) need(key string) value {
	found := f.get(key)
	if !found.present() {
		f.lacks(key, key)
	}
	return found
}

// lacks notes that none of keys is there, unless that follows from another
// mistake: a misspelling of one of them, or no mapping at all.
func (f *fields) lacks(what string, keys ...string) {
	misspelt := slices.ContainsFunc(f.given, func(given entry) bool {
		return !slices.Contains(f.known, given.key) && f.r.suggest(given.key, slices.Values(keys)) != ""
	})
	if !misspelt && !f.keyless() {
		f.fail("needs %s", what)
	}
}

// oneOf returns which of keys is there, and notes a mistake unless exactly one is.
func (f *fields) oneOf(keys ...string) (chosen string) {
	for _, key := range keys {
		switch found := f.get(key); {
		case !found.present():
		case chosen == "":
			chosen = key
		default:
			found.fail("cannot stand beside %s: keep one, and give the other a hook of its own", chosen)
		}
	}
	if chosen == "" {
		f.lacks("one of "+strings.Join(keys, ", "), keys...)
	}
	return chosen
}

// done notes the keys that nothing asked for.
func (f *fields) done() {
	if f.keyless() {
		f.fail("%s%s", expectedKeys, f.listKnown())
	}
	for _, given := range f.given {
		if slices.Contains(f.known, given.key) {
			continue
		}
		hint := cmp.Or(f.r.suggest(given.key, slices.Values(f.known)), f.listKnown())
		value{r: f.r, parent: f.parent, line: given.line}.fail("unknown key %q%s", given.key, hint)
	}
}

func (f *fields) listKnown() string {
	if len(f.known) == 0 {
		return ""
	}
	return " (the keys here are " + strings.Join(f.known, ", ") + ")"
}
