package calendar

import (
	"regexp"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/units"
)

// attemptedAge is a number, alone or before a word.
var attemptedAge = regexp.MustCompile(`^[-+]?[\d.,]+ *(\pL|$)`)

// ParseSince reads the first instant of a window: an age such as "7d" or "2 weeks
// ago", a date, "today", "yesterday" or "now". "all" and "" give the zero time.
func ParseSince(text string, now time.Time, zone *time.Location) (time.Time, error) {
	bound, _, err := parseBound(text, now, zone)
	return bound.instant, err
}

// ParseUntil reads the last instant of a window, in the forms of ParseSince. A
// date with no time of day includes the whole of that day.
func ParseUntil(text string, now time.Time, zone *time.Location) (time.Time, error) {
	bound, wholeDay, err := parseBound(text, now, zone)
	if wholeDay {
		return instantOf(bound.wall.Add(units.Day), zone).Add(-time.Nanosecond), nil
	}
	return bound.instant, err
}

func parseBound(text string, now time.Time, zone *time.Location) (bound moment, wholeDay bool, err error) {
	present := momentAt(now, zone)
	today := present.wall.Truncate(units.Day)
	word := strings.ToLower(strings.TrimSpace(text))
	switch word {
	case "", "all":
		return moment{}, false, nil
	case "now":
		return present, false, nil
	case "today":
		return momentOnWall(today, zone), true, nil
	case "yesterday":
		return momentOnWall(today.Add(-units.Day), zone), true, nil
	}
	age, ageErr := parseInterval(trimAgo(text))
	if ageErr == nil {
		return momentAt(age.times(-1, present, zone), zone), false, nil
	}
	bound, hasClock, err := parseMoment(text, zone)
	switch {
	case err == nil:
		return bound, !hasClock, nil
	case len(separator.Split(word, -1)) >= 3 && !strings.HasSuffix(word, "ago"):
		return moment{}, false, err
	case attemptedAge.MatchString(word):
		return moment{}, false, ageErr
	}
	return moment{}, false, problem.New(problem.Invalid, "%q is neither an age such as 7d, a date such as 2027-01-04, nor \"all\"%s",
		text, spelling.Suggest(word, []string{"all", "now", "today", "yesterday"}))
}

func trimAgo(text string) string {
	text = strings.TrimSpace(text)
	if cut := len(text) - len(" ago"); cut > 0 && strings.EqualFold(text[cut:], " ago") {
		return text[:cut]
	}
	return text
}
