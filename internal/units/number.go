package units

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ecluse/ecluse/internal/problem"
)

var wholeNumber = regexp.MustCompile(`^(\d+|\d{1,3}([_ ]\d{3})+)([km]?)$`)

// ParseCount reads a whole number from least to most, such as 500, 10_000 or 200k.
func ParseCount(text string, least, most int64) (int64, error) {
	if parts := wholeNumber.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); parts != nil {
		digits := strings.NewReplacer("_", "", " ", "", "k", "000", "m", "000000").Replace(parts[0])
		// A small m is as likely to be minutes as millions.
		if count, err := strconv.ParseInt(digits, 10, 64); err == nil && count >= least && count <= most &&
			!strings.Contains(text, "m") {
			return count, nil
		}
	}
	return 0, problem.New(problem.Invalid, "%q is not a whole number from %d to %d", text, least, most)
}

// ParseBool reads true, yes and on, or their opposites, in any letter case.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, problem.New(problem.Invalid, "%q is neither true nor false", text)
}
