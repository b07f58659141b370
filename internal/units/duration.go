// Package units reads and writes durations, rates and limits as people type them.
package units

import (
	"regexp"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units/span"
)

// Day and Week are fixed lengths, whatever the calendar does.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// MaxDuration keeps sums of times and durations far from overflow.
const MaxDuration = 100 * 365 * Day

var (
	bareNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)
	capitalM   = regexp.MustCompile(`^\s*[\d.]+\s*M\s*$`)
	// term is a number and its unit. Space before it is not part of it, or "1 30m" would be 130m.
	term = regexp.MustCompile(`([\d.]+)\s*(\pL+)\s*`)
)

// symbol returns the short form of a unit's name, and any other word as it is.
func symbol(unit string) string {
	switch strings.TrimSuffix(unit, "s") {
	case "msec", "millisecond":
		return "ms"
	case "sec", "second":
		return "s"
	case "min", "minute":
		return "m"
	case "hr", "hour":
		return "h"
	case "day":
		return "d"
	case "wk", "week":
		return "w"
	}
	return unit
}

// MayBeMonths reports whether text, such as "6M", is as likely to mean months as minutes.
func MayBeMonths(text string) bool { return capitalM.MatchString(text) }

// ParseDuration reads "1.5s", "1h30m", "2 Weeks" and the like. Only zero may
// come without a unit.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.TrimSpace(text))
	short := term.ReplaceAllStringFunc(plain, func(found string) string {
		parts := term.FindStringSubmatch(found)
		return parts[1] + symbol(parts[2])
	})
	duration, err := str2duration.ParseDuration(short)
	switch {
	case MayBeMonths(text):
		return 0, problem.New(problem.Invalid, "%q is ambiguous: write %s for minutes, or count months in days, such as 30d", text, short)
	case err != nil && bareNumber.MatchString(plain):
		return 0, problem.New(problem.Invalid,
			"%[1]s has no unit, so it is ambiguous: write %[1]sms, %[1]ss or %[1]sm", plain)
	case err != nil:
		return 0, problem.New(problem.Invalid,
			"%q is not a duration: write a number and one of ms, s, m, h, d and w, such as 30s or 1h30m", text)
	case duration < 0:
		return 0, problem.New(problem.Invalid, "a duration cannot be negative, and %q is", text)
	case duration > MaxDuration:
		return 0, problem.New(problem.Invalid, "%q is too long: the most is %s", text, FormatDuration(MaxDuration))
	}
	return duration, nil
}

// FormatDuration writes a duration as ParseDuration reads it.
func FormatDuration(duration time.Duration) string { return span.Format(duration) }
