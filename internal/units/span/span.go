// Package span writes durations for the packages that stand on the standard library alone.
package span

import (
	"strconv"
	"time"
)

// Format writes a duration exactly and briefly: 200ms, 1.5s, 1h30m, 7d.
func Format(duration time.Duration) string {
	var text string
	for _, unit := range []struct {
		length time.Duration
		symbol string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if duration >= unit.length {
			text += strconv.FormatInt(int64(duration/unit.length), 10) + unit.symbol
			duration %= unit.length
		}
	}
	if duration != 0 || text == "" {
		text += duration.String()
	}
	return text
}
