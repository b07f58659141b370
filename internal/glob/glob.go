// Package glob matches branches, tags and paths against lists of patterns.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ecluse/ecluse/internal/problem"
)

// Matching backtracks, so its time grows fast with the wildcards of a pattern.
const maxPatternBytes, maxWildcards = 512, 8

// List holds patterns in which * stops at a slash and ** does not. One that
// starts with ! excludes.
type List []string

// Match reports whether the last pattern that fits name includes it. A list with
// nothing but exclusions starts from every name, so an empty list matches all.
func (l List) Match(name string) bool {
	includes := false
	for _, pattern := range slices.Backward(l) {
		body, excludes := strings.CutPrefix(pattern, "!")
		if doublestar.MatchUnvalidated(body, name) {
			return !excludes
		}
		includes = includes || !excludes
	}
	return !includes
}

// Check returns an error for a pattern that is malformed or could match nothing.
func Check(pattern string) error {
	body := strings.TrimPrefix(pattern, "!")
	var fault string
	switch {
	case len(body) > maxPatternBytes || wildcards(body) > maxWildcards:
		return problem.New(problem.Invalid, "a pattern may have at most %d bytes and %d wildcards: split it",
			maxPatternBytes, maxWildcards)
	case body == "":
		fault = "is empty"
	case !doublestar.ValidatePattern(body):
		fault = `has an unclosed [ or {, or ends with \`
	case strings.HasPrefix(body, "/") || strings.HasPrefix(body, "./") || strings.HasPrefix(body, "../"):
		fault = "would match nothing: names start at the root of the repo, with no / or ./ in front"
	case strings.HasSuffix(body, "/"):
		fault = "would match nothing: add ** for all that the folder holds"
	default:
		return nil
	}
	return problem.New(problem.Invalid, "the pattern %q %s", pattern, fault)
}

func wildcards(pattern string) int {
	return strings.Count(pattern, "*") - strings.Count(pattern, "**") + strings.Count(pattern, "{")
}
