package calendar

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units"
)

// averageMonth is a twelfth of the Gregorian year.
const averageMonth = 2_629_746 * time.Second

// interval has one of its fields set. Months and days follow the local calendar.
type interval struct {
	months, days int
	elapsed      time.Duration
}

var countAndUnit = regexp.MustCompile(`^(\d{1,6})? ?([a-z]+)$`)

// parseInterval reads "2 Weeks", "day", "monthly" or any duration.
func parseInterval(text string) (interval, error) {
	if units.MayBeMonths(text) {
		return interval{}, problem.New(problem.Invalid, "%q is ambiguous: write minutes or months in full", text)
	}
	plain := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if parts := countAndUnit.FindStringSubmatch(plain); parts != nil {
		digits := cmp.Or(parts[1], "1")
		count, _ := strconv.Atoi(digits)
		if every, ok := calendarUnit(parts[2]); ok {
			if count > int(units.MaxDuration/every.average())+1 {
				return interval{}, problem.New(problem.Invalid, "%q is too long: the most is 100 years", text)
			}
			return interval{months: every.months * count, days: every.days * count}, nil
		}
		plain = digits + strings.TrimSuffix(parts[2], "ly")
	}
	elapsed, err := units.ParseDuration(plain)
	if err != nil {
		return interval{}, problem.New(problem.Invalid,
			"%q is not a length of time: write a number and its unit, such as 90 minutes, 7d, 2 weeks or 1 month", text)
	}
	return interval{elapsed: elapsed}, nil
}

func calendarUnit(name string) (interval, bool) {
	switch strings.TrimSuffix(name, "s") {
	case "d", "day", "daily":
		return interval{days: 1}, true
	case "w", "wk", "week", "weekly":
		return interval{days: 7}, true
	case "mo", "month", "monthly":
		return interval{months: 1}, true
	case "y", "yr", "year", "yearly":
		return interval{months: 12}, true
	}
	return interval{}, false
}

func (i interval) average() time.Duration {
	return time.Duration(i.months)*averageMonth + time.Duration(i.days)*units.Day + i.elapsed
}

// times is the date n intervals from the anchor. A month that lacks the anchor's
// day gives its last.
func (i interval) times(n int, anchor moment, zone *time.Location) time.Time {
	if n == 0 || i.months+i.days == 0 {
		return anchor.instant.Add(time.Duration(n) * i.elapsed)
	}
	wall := anchor.wall.AddDate(0, n*i.months, n*i.days)
	if i.months > 0 && wall.Day() != anchor.wall.Day() {
		wall = wall.AddDate(0, 0, -wall.Day())
	}
	return instantOf(wall, zone)
}

// next is the first date later than after, among those from the first'th on.
func (i interval) next(first int, anchor moment, after time.Time, zone *time.Location) time.Time {
	if i.elapsed > 0 {
		due := i.times(first, anchor, zone)
		// One step suffices unless the distance is more than a Duration holds.
		for !due.After(after) {
			due = due.Add(max(after.Sub(due)/i.elapsed, 1) * i.elapsed)
		}
		return due
	}
	// Months and clock changes put the estimate out by less than two intervals.
	estimate := (after.Unix() - anchor.instant.Unix()) / int64(i.average()/time.Second)
	for n := max(first, int(estimate)-2); ; n++ {
		if due := i.times(n, anchor, zone); due.After(after) {
			return due
		}
	}
}
