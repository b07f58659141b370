package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// These change their clocks at midnight, by half an hour, by two hours, or by a whole day.
const awkwardZones = `UTC America/New_York Europe/Berlin Europe/Dublin America/Sao_Paulo America/Havana America/Santiago
	America/Nuuk America/St_Johns America/Asuncion Africa/Cairo Africa/Casablanca Asia/Tehran Asia/Beirut Asia/Kathmandu
	Asia/Pyongyang Australia/Lord_Howe Australia/Sydney Pacific/Chatham Pacific/Apia Antarctica/Troll`

// nearClockChanges calls check with times of day close to each change from 2010 to 2027.
func nearClockChanges(t *testing.T, check func(zone *time.Location, change, wall time.Time)) {
	random := rand.New(rand.NewPCG(1, 2))
	for name := range strings.FieldsSeq(awkwardZones) {
		zone := zoneOf(t, name)
		for change := time.Date(2010, 1, 1, 0, 0, 0, 0, zone); !change.IsZero() && change.Year() < 2028; _, change = change.ZoneBounds() {
			for range 3 {
				check(zone, change, wallOf(change).Add(time.Duration(random.IntN(240)-150)*time.Minute))
			}
		}
	}
}

func wallOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
}

// firstReading is the slow model: watch the clock until it reads wall, or jumps over it.
func firstReading(wall time.Time, zone *time.Location) time.Time {
	const step = 15 * time.Minute
	for now := wall.Add(-16 * time.Hour).In(zone); ; now = now.Add(step) {
		if wallOf(now).Equal(wall) || wallOf(now.Add(step)).After(wall) {
			return now.Add(wall.Sub(wallOf(now)))
		}
	}
}

func TestADailyScheduleRunsOnceForEachLocalDay(t *testing.T) {
	nearClockChanges(t, func(zone *time.Location, _, wall time.Time) {
		for _, s := range []spec{
			{Every: "day", Start: "1999-07-15 " + wall.Format("15:04"), Timezone: zone.String()},
			{Cron: fmt.Sprintf("%d %d * * *", wall.Minute(), wall.Hour()), Timezone: zone.String()},
		} {
			schedule, previous := compile(t, s), firstReading(wall.AddDate(0, 0, -3), zone)
			for day := -2; day <= 2; day++ {
				want := firstReading(wall.AddDate(0, 0, day), zone)
				if want.Equal(previous) {
					continue // The zone left out a whole day.
				}
				for _, after := range []time.Time{previous, previous.Add(time.Hour), want.Add(-time.Nanosecond)} {
					if got, _ := schedule.Next(time.Time{}, after); !got.Equal(want) {
						t.Fatalf("%+v after %v: got %v, want %v", s, after, got, want)
					}
				}
				previous = want
			}
		}
	})
}

func TestTheNextDateIsLaterAndDoesNotDependOnWhenYouAsk(t *testing.T) {
	specs := []spec{{Every: "90m"}, {Every: "3 days"}, {Every: "month"}, {Cron: "*/20 * * * *"}, {Cron: "10,40 0-3 * * *"}}
	turn := 0
	nearClockChanges(t, func(zone *time.Location, change, wall time.Time) {
		turn++
		s := specs[turn%len(specs)]
		s.Timezone, s.Start = zone.String(), wall.AddDate(-9, 0, 0).Format(time.DateTime)
		schedule, after := compile(t, s), change.Add(-90*time.Minute)
		for range 10 {
			due, _ := schedule.Next(time.Time{}, after)
			again, _ := schedule.Next(time.Time{}, due.Add(-time.Second))
			if !due.After(after) || !again.Equal(due) {
				t.Fatalf("%+v after %v: %v, then %v", s, after, due, again)
			}
			after = due
		}
	})
}

func TestMonthlyNeverDrifts(t *testing.T) {
	for name := range strings.FieldsSeq(awkwardZones) {
		schedule, due := compile(t, spec{Every: "month", Start: "2012-01-31 12:00", Timezone: name}), time.Time{}
		for month := range time.Month(1200) {
			due, _ = schedule.Next(time.Time{}, due)
			if lastDay := time.Date(2012, month+2, 0, 12, 0, 0, 0, time.UTC); !wallOf(due).Equal(lastDay) {
				t.Fatalf("%s: got %v, want %v", name, due, lastDay)
			}
		}
	}
}
