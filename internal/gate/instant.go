package gate

import "time"

// instant is a time in nanoseconds since 1970. Zero is the distant past.
type instant int64

// farthest bounds every wait, so that no sum of times can overflow.
const farthest = 50 * 365 * 24 * time.Hour

func instantOf(t time.Time) instant {
	if t.IsZero() {
		return 0
	}
	return instant(t.UnixNano())
}

func (i instant) add(d time.Duration) instant     { return i + instant(min(d, farthest)) }
func (i instant) sub(other instant) time.Duration { return time.Duration(i - other) }

// near gives i as a time with the zone and the monotonic clock of now.
func (i instant) near(now time.Time) time.Time { return now.Add(i.sub(instantOf(now))) }

// padded lengthens a span by 1%, and by 50 µs at most. Work reads its own clock
// a moment after the gate did, and must not find the span short.
func padded(span time.Duration) time.Duration {
	return min(span, farthest) + min(span/100, 50*time.Microsecond)
}

// seconds converts without overflow.
func seconds(s float64) time.Duration {
	return time.Duration(min(s, farthest.Seconds()) * float64(time.Second))
}
