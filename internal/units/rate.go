package units

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/problem"
)

const (
	maxRateCount  = 1_000_000_000_000
	maxRateWindow = 366 * Day
)

var rateParts = regexp.MustCompile(`(?i)^(.+?)(?:/| per )\s*(.+)$`)

// parseRate reads "500/1m", "500/min", "10/s" or "200k per day".
func parseRate(text string) (gate.Rate, error) {
	parts := rateParts.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return gate.Rate{}, problem.New(problem.Invalid,
			"%q is not a rate: write a count and a window, such as 500/1m or 10/s", text)
	}
	count, err := ParseCount(strings.TrimSpace(parts[1]), 1, maxRateCount)
	if err != nil {
		return gate.Rate{}, problem.New(problem.Invalid, "in the rate %q, %w", text, err)
	}
	window := parts[2]
	if unicode.IsLetter(rune(window[0])) {
		window = "1" + window
	}
	per, err := ParseDuration(window)
	if err != nil {
		return gate.Rate{}, problem.New(problem.Invalid, "in the rate %q, %w", text, err)
	}
	if per == 0 || per > maxRateWindow {
		return gate.Rate{}, problem.New(problem.Invalid,
			"the window of the rate %q must be above zero and at most %s", text, FormatDuration(maxRateWindow))
	}
	return gate.Rate{Count: count, Per: per}, nil
}

// formatRate writes a rate as "500/1m".
func formatRate(rate gate.Rate) string {
	return strconv.FormatInt(rate.Count, 10) + "/" + FormatDuration(rate.Per)
}
