package calendar

import (
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units"
)

// cronHorizonYears is above the longest wait for 29 February on a given weekday.
const cronHorizonYears = 41

const everyHour = 1<<24 - 1

// crontab is a cron line. The library finds the wall times that match it.
type crontab struct{ fields cron.SpecSchedule }

func parseCron(text string) (*crontab, error) {
	line := strings.ToLower(strings.Join(strings.Fields(text), " "))
	if strings.Contains(line, "tz=") {
		return nil, problem.New(problem.Invalid, "%q names a time zone: move that to timezone", text)
	}
	const options = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom
	parsed, err := cron.MustNewParser(options).WithMaxSearchYears(cronHorizonYears).Parse(line)
	if err != nil {
		return nil, problem.New(problem.Invalid,
			"%q is not a usable cron line (minute, hour, day of month, month, day of week): %v", text, err)
	}
	fields, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, problem.New(problem.Invalid, "%q is not a cron line: for an interval, use every", text)
	}
	fields.Location = time.UTC
	if fields.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, problem.New(problem.Invalid, "%q names a date that never comes", text)
	}
	return &crontab{*fields}, nil
}

// next is the first match later than after, or the zero time.
func (c *crontab) next(after time.Time, zone *time.Location) time.Time {
	if c.fields.Hour&everyHour == everyHour {
		// A line that runs every hour keeps its pace through a repeated one.
		local := c.fields
		local.Location = zone
		return local.Next(after.In(zone))
	}
	// A skipped reading runs late, so it may be due although the clock has passed it,
	// and it may be due after a reading that follows it.
	wall := after.UTC().Add(min(offset(after.Add(-units.Day), zone), offset(after, zone)))
	var soonest time.Time
	for wall = c.fields.Next(wall); !wall.IsZero(); wall = c.fields.Next(wall) {
		due := instantOf(wall, zone)
		if !due.After(after) {
			continue
		}
		if soonest.IsZero() || due.Before(soonest) {
			soonest = due
		}
		if wallTime(due, zone).Equal(wall) {
			break
		}
	}
	return soonest
}
