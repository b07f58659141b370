// Package spelling finds the word that someone probably meant.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestWord = 200

// Suggest returns ` (did you mean "x"?)` for the known word nearest to word, or
// "" when none is near. The order of known does not matter.
func Suggest(word string, known []string) string {
	if len(word) > longestWord {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", min(len(word)/2, max(2, len(word)/3))+1
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if distance == 2 && letters(word) == letters(strings.ToLower(candidate)) {
			distance = 1 // Two letters were swapped.
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

func letters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
