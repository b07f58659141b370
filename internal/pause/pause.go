// Package pause waits more precisely than a timer. Go's timers fire up to a
// millisecond late on Linux, which would waste a third of a 2 ms pace.
package pause

import (
	"context"
	"time"
)

const (
	// timerError is the last stretch of a wait, which is left to the kernel.
	timerError = 1500 * time.Microsecond
	// kernelError is the very last stretch, which is spent watching the clock.
	kernelError = 100 * time.Microsecond
)

// Until returns at t and never before, or with the context's error once that ends.
func Until(ctx context.Context, t time.Time) error {
	if err := sleep(ctx, time.Until(t)-timerError); err != nil {
		return err
	}
	for left := time.Until(t); left > 0; {
		before := left
		switch left = time.Until(t); {
		case left == before:
			// A clock that stands still, as in testing/synctest, moves only for a timer.
			return sleep(ctx, left)
		case left > 2*timerError:
			// The wall clock was set back.
			return Until(ctx, t)
		case left > kernelError:
			nap(left - kernelError)
		}
	}
	return ctx.Err()
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
