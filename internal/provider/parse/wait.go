// Package parse reads what providers write in the headers and bodies of their
// replies. It reports facts, and leaves verdicts to package retry.
package parse

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A bare number of seconds above firstEpoch is a date, and one above
// firstEpochMillis is a date in milliseconds.
const firstEpoch, firstEpochMillis = 1e9, 1e12

// Duration reads "30s", "6m0s" or a bare number of seconds. It refuses a
// negative one, and gives the longest duration for one that overflows.
func Duration(text string) (time.Duration, bool) {
	text = strings.TrimSpace(text)
	if count, ok := number(text); ok {
		return fromSeconds(count), true
	}
	wait, err := time.ParseDuration(text)
	return max(wait, 0), err == nil && wait >= 0
}

// Delay reads a duration or a date, as the time left from now.
func Delay(text string, now time.Time) (time.Duration, bool) {
	text = strings.TrimSpace(text)
	if count, ok := number(text); ok && count > firstEpoch {
		if count > firstEpochMillis {
			count /= 1000
		}
		return max(time.Unix(0, 0).Add(fromSeconds(count)).Sub(now), 0), true
	}
	if wait, ok := Duration(text); ok {
		return wait, true
	}
	date, err := http.ParseTime(text)
	if err != nil {
		date, err = time.Parse(time.RFC3339, text)
	}
	return max(date.Sub(now), 0), err == nil
}

// Clock is the provider's idea of now, against which its dates are read. The
// Date header has whole seconds only, so now is kept when the two agree.
func Clock(header http.Header, now time.Time) time.Time {
	date, err := http.ParseTime(header.Get("Date"))
	if ahead := now.Sub(date); err != nil || ahead >= 0 && ahead < 2*time.Second {
		return now
	}
	return date
}

func number(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && value >= 0 && !math.IsInf(value, 0)
}

func fromSeconds(count float64) time.Duration {
	if count >= math.MaxInt64/1e9 {
		return math.MaxInt64
	}
	return time.Duration(math.Round(count * 1e9))
}
