package render

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/problem"
)

// URL is an http or https address whose scheme and host are fixed. A value
// stays within its path segment or query parameter. No error quotes the address.
func URL() Place { return Place{check: checkURL, join: joinURL} }

func checkURL(source string) error {
	fixed, _, templated := strings.Cut(source, "{{")
	_, afterScheme, _ := strings.Cut(fixed, "://")
	hostEnd := strings.IndexAny(afterScheme, "/?#")
	if templated {
		if hostEnd < 0 {
			return problem.New(problem.Invalid, "the scheme and host cannot be templates; write them out, followed by /")
		}
		fixed = fixed[:len(fixed)-len(afterScheme)+hostEnd]
	}
	address, err := url.Parse(fixed)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return problem.New(problem.Invalid, "not a web address; write one such as https://example.com/path")
	}
	return nil
}

func joinURL(pieces []piece) (string, error) {
	// Each value keeps a fence for now, to tell its segment from the template's own.
	marked := joinEscaped(pieces, func(value string) string {
		return fence + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	path := marked
	if end := strings.IndexAny(marked, "?#"); end >= 0 {
		path = marked[:end]
	}
	for segment := range strings.SplitSeq(path, "/") {
		if strings.Contains(segment, fence) && leavesSegment(strings.ReplaceAll(segment, fence, "")) {
			return "", errors.New(`a value in the path is empty or holds "." or ".." as a folder, so it would name another resource`)
		}
	}
	return strings.ReplaceAll(marked, fence, ""), nil
}

// leavesSegment allows for servers that decode a path before they resolve it.
func leavesSegment(segment string) bool {
	decoded, _ := url.PathUnescape(segment)
	parts := strings.FieldsFunc(decoded, func(r rune) bool { return r == '/' || r == '\\' })
	return len(parts) == 0 || slices.Contains(parts, ".") || slices.Contains(parts, "..")
}
