package store

import (
	"sync/atomic"
	"time"
)

// clock is the time that limits follow. It runs on the monotonic clock, and is
// only ever pushed forward: to the last writer's time, and to the wall clock.
type clock struct {
	base   time.Time
	offset atomic.Int64
}

// wallSlack keeps the jitter of reading two clocks from pushing this one. It is
// also how far two nodes' clocks may differ, so it must be small beside a gap.
const wallSlack = 20 * time.Microsecond

// Now is the store's time. It is set by the first Write.
func (c *clock) Now() time.Time {
	return time.Unix(0, c.offset.Load()+int64(time.Since(c.base))).UTC()
}

// catchUp returns a time later than last. Only the writer calls it.
func (c *clock) catchUp(last, wall time.Time) time.Time {
	now := c.Now()
	floor := last.Add(1)
	if wall.Sub(now) > wallSlack && wall.After(floor) {
		floor = wall
	}
	if now.After(floor) {
		return now
	}
	c.offset.Add(int64(floor.Sub(now)))
	return floor.UTC()
}
