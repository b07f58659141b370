package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// digest sums up what a file says, whatever its layout. It holds the variables
// that set names and limits, and of secrets only the ${NAME}, so it is the same
// on every machine and tells nothing about a secret.
func (r *reader) digest(top []entry) string {
	hash := sha256.New()
	writeEntries(hash, top)
	fmt.Fprintf(hash, "%q", r.settings) // A map prints in the order of its keys.
	return hex.EncodeToString(hash.Sum(nil))
}

func writeEntries(to io.Writer, entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	for _, given := range entries {
		fmt.Fprintf(to, "%q(", given.key)
		writeValue(to, given.value)
		fmt.Fprint(to, ")")
	}
}

func writeValue(to io.Writer, v value) {
	switch {
	case v.is(yaml.ScalarNode):
		fmt.Fprintf(to, "%q", v.node.Value)
	case v.is(yaml.SequenceNode):
		for _, item := range v.list() {
			writeValue(to, item)
		}
	default:
		writeEntries(to, v.entries())
	}
}
