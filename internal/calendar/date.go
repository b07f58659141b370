package calendar

import (
	"regexp"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
)

const firstYear, lastYear = 1900, 2200

var (
	// dateAndClock parts a lower-case text into its date, time of day and offset.
	dateAndClock = regexp.MustCompile(`^(.+?)(?:(?:t| | at )(\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?|\d\d? ?[ap]m)` +
		` ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?$`)
	ordinal   = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	weekday   = regexp.MustCompile(`^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)? `)
	separator = regexp.MustCompile(`[-/. ]+`)
)

// ParseTime reads a date with an optional time of day and offset, such as
// "2027-01-04 09:00", RFC 3339 or "4 January 2027". With no offset it is in zone.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	parsed, _, err := parseMoment(text, zone)
	return parsed.instant, err
}

func parseMoment(text string, zone *time.Location) (parsed moment, hasClock bool, err error) {
	plain := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " ")), " ")
	parts := dateAndClock.FindStringSubmatch(plain)
	if parts == nil {
		return moment{}, false, notADate(text)
	}
	wall, err := parseDay(parts[1], text)
	if err != nil || parts[2] == "" {
		return momentOnWall(wall, zone), false, err
	}
	clock, ok := parseAny(strings.ReplaceAll(parts[2], " ", ""), "15:04:05", "15:04", "3:04:05pm", "3:04pm", "3pm")
	if !ok {
		return moment{}, false, problem.New(problem.Invalid, "%q has no such time of day: write one from 00:00 to 23:59", text)
	}
	wall = wall.Add(clock.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)))
	if parts[3] == "" {
		return momentOnWall(wall, zone), true, nil
	}
	zoned, ok := parseAny(parts[3], "z", "utc", "gmt", "-07:00", "-0700", "-07")
	if !ok {
		return moment{}, false, problem.New(problem.Invalid, "%q has no such offset: write one like +01:00", text)
	}
	_, seconds := zoned.Zone()
	return momentAt(wall.Add(-time.Duration(seconds)*time.Second), zone), true, nil
}

// parseDay reads the date of text. A year at the end is accepted only where day
// and month cannot be mistaken for each other.
func parseDay(date, text string) (time.Time, error) {
	named := strings.TrimSpace(weekday.FindString(date))
	date = separator.ReplaceAllString(ordinal.ReplaceAllString(weekday.ReplaceAllString(date, ""), "$1"), " ")
	date = strings.Replace(date, "sept ", "sep ", 1)
	day, ok := parseAny(date, "2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 1 2006", "1 2 2006")
	if other, also := parseAny(date, "1 2 2006"); also && !other.Equal(day) {
		return time.Time{}, problem.New(problem.Invalid, "%q is ambiguous: write %s for %s, or %s for %s", text,
			day.Format(time.DateOnly), day.Format("2 January"), other.Format(time.DateOnly), other.Format("2 January"))
	}
	switch {
	case !ok:
		return time.Time{}, notADate(text)
	case day.Year() < firstYear || day.Year() > lastYear:
		return time.Time{}, problem.New(problem.Invalid, "the year of %q is not from %d to %d", text, firstYear, lastYear)
	case !strings.HasPrefix(strings.ToLower(day.Weekday().String()), named):
		return time.Time{}, problem.New(problem.Invalid, "%q contradicts itself: that date is a %s", text, day.Weekday())
	}
	return day, nil
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

func notADate(text string) error {
	return problem.New(problem.Invalid, "%q is not a date on the calendar: write one like 2027-01-04 or 2027-01-04 09:00", text)
}
