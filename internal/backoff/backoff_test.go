package backoff_test

import (
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/retry"
)

func TestWhichAttemptsCount(t *testing.T) {
	impatient := retry.Default()
	impatient.Patience = 0
	const endless = 100
	for name, c := range map[string]struct {
		policy   retry.Policy
		failure  retry.Error
		attempts int
	}{
		"permanent":               {retry.Default(), retry.Error{Verdict: retry.VerdictPermanent}, 1},
		"transient":               {retry.Default(), retry.Error{Verdict: retry.VerdictTransient}, 3},
		"throttled past patience": {retry.Default(), retry.Error{Verdict: retry.VerdictThrottled}, 11 + 3},
		"throttled, no patience":  {impatient, retry.Error{Verdict: retry.VerdictThrottled}, 3},
		"a guess":                 {retry.Default(), retry.Error{Verdict: retry.VerdictThrottled, Guessed: true}, 3},
		"blocked":                 {retry.Default(), retry.Error{Verdict: retry.VerdictBlocked}, endless},
	} {
		var history backoff.History
		now := time.Now()
		for again := true; again && history.Failures < endless; now = now.Add(time.Minute) {
			_, again = history.Next(c.policy, &c.failure, now)
		}
		if history.Failures != c.attempts {
			t.Errorf("%s: %d attempts a minute apart, want %d", name, history.Failures, c.attempts)
		}
	}
}

func TestAProvidersWaitIsNotCapped(t *testing.T) {
	failure := retry.Judge(retry.Throttled(nil, 5*time.Minute))
	if wait, _ := new(backoff.History).Next(retry.Default(), failure, time.Now()); wait != 5*time.Minute {
		t.Errorf("waits %s", wait)
	}
}
