package calendar_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/problem"
)

func zoneOf(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := calendar.ParseZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func at(t testing.TB, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestParseTime(t *testing.T) {
	paris := zoneOf(t, "europe/paris")
	for want, texts := range map[string][]string{
		"2027-01-04T09:00:00+01:00": {
			"2027-01-04 09:00", " 2027-1-4T9:00:00 ", "2027-01-04T08:00:00.000Z", "2027-01-04 03:00 -0500", "2027/01/04 08:00 UTC",
			"4 January 2027 9am", "Jan 4th, 2027 at 9:00 AM", "Mon, 04 Jan 2027 08:00:00 GMT", "4-JAN-2027 09:00",
		},
		"2027-12-25T00:00:00+01:00": {"2027-12-25", "25/12/2027", "12/25/2027", "25.12.2027", "20271225"},
		"2027-08-01T00:00:00+02:00": {"1st August 2027"},
		"2027-03-28T03:30:00+02:00": {"2027-03-28 02:30"},
		"2027-10-31T02:30:00+02:00": {"2027-10-31 02:30"},
	} {
		for _, text := range texts {
			if got, err := calendar.ParseTime(text, paris); err != nil || got.Format(time.RFC3339) != want {
				t.Errorf("%q = %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for text, want := range map[string]string{
		"03/04/2027": "2027-04-03 for 3 April, or 2027-03-04 for 4 March", "2027-02-30": "not a date", "": "not a date",
		"04/01/27": "not a date", "2027-01-04 25:00": "time of day", "2027-01-04 09:00 EST": "not a date",
		"Tue 4 Jan 2027": "a Monday", "0027-01-04": "year",
	} {
		if _, err := calendar.ParseTime(text, paris); problem.KindOf(err) != problem.Invalid || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestWindows(t *testing.T) {
	paris, now := zoneOf(t, "Europe/Paris"), at(t, "2027-03-31T12:00:00+02:00")
	for text, want := range map[string][2]string{
		"7d":               {"2027-03-24T12:00:00+01:00", "2027-03-24T12:00:00+01:00"},
		"24h":              {"2027-03-30T12:00:00+02:00", "2027-03-30T12:00:00+02:00"},
		"1 Month ago":      {"2027-02-28T12:00:00+01:00", "2027-02-28T12:00:00+01:00"},
		"2027-03-28":       {"2027-03-28T00:00:00+01:00", "2027-03-28T23:59:59+02:00"},
		"2027-03-28 00:00": {"2027-03-28T00:00:00+01:00", "2027-03-28T00:00:00+01:00"},
		"yesterday":        {"2027-03-30T00:00:00+02:00", "2027-03-30T23:59:59+02:00"},
		"ALL":              {"0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
	} {
		since, sinceErr := calendar.ParseSince(text, now, paris)
		until, untilErr := calendar.ParseUntil(text, now, paris)
		if got := [2]string{since.Format(time.RFC3339), until.Format(time.RFC3339)}; got != want || sinceErr != nil || untilErr != nil {
			t.Errorf("%q = %v, %v, %v; want %v", text, got, sinceErr, untilErr, want)
		}
	}
	for text, want := range map[string]string{
		"yesterdy": `did you mean "yesterday"`, "7": "unit", "-7d": "length of time", "3M": "ambiguous", "03/04/2027": "ambiguous",
		"2026-08": "a date such as", "HEAD~3": "a date such as",
	} {
		if _, err := calendar.ParseSince(text, now, paris); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2027-01-04T09:00:00.5+01:00", "4 jan 2027 9pm", "2 weeks ago"} {
		f.Add(seed)
	}
	zone, now := zoneOf(f, "America/New_York"), at(f, "2027-01-01T00:00:00Z")
	f.Fuzz(func(t *testing.T, text string) {
		since, sinceErr := calendar.ParseSince(text, now, zone)
		until, untilErr := calendar.ParseUntil(text, now, zone)
		if (sinceErr == nil) != (untilErr == nil) || until.Before(since) {
			t.Errorf("since %v, %v; until %v, %v", since, sinceErr, until, untilErr)
		}
		if date, err := calendar.ParseTime(text, zone); err == nil && !date.Equal(since) {
			t.Errorf("%v as a date, %v as a bound", date, since)
		} else if again, againErr := calendar.ParseTime(date.Format(time.RFC3339Nano), zone); err == nil && date.Year() >= 1900 && date.Year() <= 2200 &&
			(againErr != nil || !again.Equal(date)) {
			t.Errorf("%v was read back as %v, %v", date, again, againErr)
		}
	})
}
