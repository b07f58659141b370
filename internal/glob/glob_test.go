package glob_test

import (
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/glob"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ patterns, in, out string }{
		{"", "main a/b", ""},
		{"main release/*", "main release/1", "mainline release/1/fix Main"},
		{"!wip/**", "main", "wip/a wip/a/b"},
		{"docs/** !**/*.png docs/logo.png", "docs/é.md docs/.a docs/logo.png", "docs/a/b.png src/a.go"},
	} {
		list := glob.List(strings.Fields(c.patterns))
		for names, want := range map[string]bool{c.in: true, c.out: false} {
			for name := range strings.FieldsSeq(names) {
				if list.Match(name) != want {
					t.Errorf("%v on %q: want %v", list, name, want)
				}
			}
		}
	}
}

func TestCheck(t *testing.T) {
	for pattern, valid := range map[string]bool{
		"!**/*.{md,txt}": true, "!": false, "a[": false, "/docs": false, "./docs": false, "docs/": false, strings.Repeat("*a", 9): false,
	} {
		if err := glob.Check(pattern); (err == nil) != valid {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}
