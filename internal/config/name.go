package config

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ecluse/ecluse/internal/job"
)

var (
	unsafeRun   = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
	accentMarks = regexp.MustCompile(`\pM`)
)

func parseName(text string) (string, error) {
	if err := job.CheckName(text); err != nil {
		return "", err
	}
	return text, nil
}

// nameFromFolder makes "Été 2027" into "Ete-2027".
func nameFromFolder(folder string) string {
	name := unsafeRun.ReplaceAllString(accentMarks.ReplaceAllString(norm.NFD.String(folder), ""), "-")
	name = strings.Trim(name, "._-")
	return cmp.Or(name[:min(len(name), job.MaxNameBytes)], "project")
}

// named reads a mapping whose keys are names of the user's choosing.
func (v value) named[T any](read func(name string, v value) *T) map[string]*T {
	parts := map[string]*T{}
	// Names become folders, and some file systems ignore letter case.
	folded := map[string]string{}
	for _, part := range v.entries() {
		if _, err := parseName(part.key); err != nil {
			part.fail("%v", err)
		} else if twin, taken := folded[strings.ToLower(part.key)]; taken {
			part.fail("differs from %q only in letter case: rename one", twin)
		}
		folded[strings.ToLower(part.key)] = part.key
		parts[part.key] = read(part.key, part.value)
	}
	return parts
}
