package calendar

import (
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Small containers come with no zone database.

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units"
)

var zoneWord = regexp.MustCompile(`[a-z]+`)

// ParseZone reads an IANA name such as Europe/Paris. Empty means UTC.
func ParseZone(name string) (*time.Location, error) {
	name = strings.TrimSpace(name)
	lower := strings.ToLower(strings.ReplaceAll(name, " ", "_"))
	if lower == "local" || lower == "localtime" {
		return nil, problem.New(problem.Invalid, "%q differs from one machine to the next: name a zone, such as Europe/Paris", name)
	}
	capitalised := zoneWord.ReplaceAllStringFunc(lower, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
	for _, spelling := range []string{name, strings.ToUpper(name), capitalised} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, nil
		}
	}
	return nil, problem.New(problem.Invalid, "%q is not a time zone: write an IANA name, such as Europe/Paris or UTC", name)
}

// A wall time is what a local clock reads, held as a time in UTC, where
// arithmetic meets no clock change.

func wallTime(instant time.Time, zone *time.Location) time.Time {
	return instant.UTC().Add(offset(instant, zone))
}

func offset(instant time.Time, zone *time.Location) time.Duration {
	_, seconds := instant.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// instantOf is when the zone's clocks first read wall. A reading that they skip
// comes later by the size of the jump. time.Date promises neither.
func instantOf(wall time.Time, zone *time.Location) time.Time {
	byOldOffset := wall.Add(-offset(wall.Add(-units.Day), zone))
	byNewOffset := wall.Add(-offset(wall.Add(units.Day), zone))
	if !wallTime(byOldOffset, zone).Equal(wall) && wallTime(byNewOffset, zone).Equal(wall) {
		return byNewOffset.In(zone)
	}
	return byOldOffset.In(zone)
}

// moment is an instant with the wall time that was meant. The two disagree when a
// clock change skipped that reading, and later dates must follow the wall time.
type moment struct{ instant, wall time.Time }

func momentAt(instant time.Time, zone *time.Location) moment {
	return moment{instant.In(zone), wallTime(instant, zone)}
}

func momentOnWall(wall time.Time, zone *time.Location) moment {
	return moment{instantOf(wall, zone), wall}
}
