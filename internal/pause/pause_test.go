package pause_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/pause"
)

var waits = []time.Duration{-time.Second, 0, 1, 50 * time.Microsecond, time.Millisecond, 3 * time.Millisecond}

func TestNeverEarly(t *testing.T) {
	for _, wait := range waits {
		until := time.Now().Add(wait)
		if err := pause.Until(t.Context(), until); err != nil || time.Now().Before(until) {
			t.Errorf("%s: returned early, with %v", wait, err)
		}
	}
}

func TestExactOnAFakeClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, wait := range waits {
			began := time.Now()
			if err := pause.Until(t.Context(), began.Add(wait)); err != nil || time.Since(began) != max(wait, 0) {
				t.Errorf("%s: took %s, with %v", wait, time.Since(began), err)
			}
		}
	})
}

func TestEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := pause.Until(ctx, began.Add(time.Hour)); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
			t.Errorf("took %s, with %v", time.Since(began), err)
		}
	})
}
