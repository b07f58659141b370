package retry_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/ecluse/ecluse/retry"
)

func TestJudge(t *testing.T) {
	request := func(err error) error { return &url.Error{Op: "Post", URL: "https://example.com", Err: err} }
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for err, want := range map[error]retry.Verdict{
		errors.New("no"):                       permanent,
		io.EOF:                                 permanent,
		os.ErrNotExist:                         permanent,
		request(context.Canceled):              permanent,
		request(x509.UnknownAuthorityError{}):  permanent,
		retry.Permanent(refused):               permanent,
		request(refused):                       transient,
		request(io.EOF):                        transient,
		request(&net.DNSError{Name: "x.test"}): transient,
		request(context.DeadlineExceeded):      transient,
		request(fmt.Errorf("read: %w", os.ErrDeadlineExceeded)): transient,
		fmt.Errorf("call: %w", retry.Blocked(io.EOF)):           blocked,
	} {
		if got := retry.Judge(err); got.Verdict != want || !errors.Is(got, err) {
			t.Errorf("%v: got %s, want %s", err, got.Verdict, want)
		}
	}
}

func TestBackoffStaysWithinItsJitterAndItsCap(t *testing.T) {
	for n, full := range map[int]time.Duration{0: sec, 1: 2 * sec, 3: 8 * sec, 4: 10 * sec, 5000: 10 * sec} {
		if got := retry.Default().Backoff(n); got > full || got < full*8/10 {
			t.Errorf("retry %d waits %s, want up to 20%% under %s", n, got, full)
		}
	}
}

func TestWhichAttemptsCount(t *testing.T) {
	impatient := retry.Default()
	impatient.Patience = 0
	const endless = 100
	for name, c := range map[string]struct {
		policy   retry.Policy
		failure  retry.Error
		attempts int
	}{
		"permanent":               {retry.Default(), retry.Error{Verdict: permanent}, 1},
		"transient":               {retry.Default(), retry.Error{Verdict: transient}, 3},
		"throttled past patience": {retry.Default(), retry.Error{Verdict: throttled}, 11 + 3},
		"throttled, no patience":  {impatient, retry.Error{Verdict: throttled}, 3},
		"a guess":                 {retry.Default(), retry.Error{Verdict: throttled, Guessed: true}, 3},
		"blocked":                 {retry.Default(), retry.Error{Verdict: blocked}, endless},
	} {
		var history retry.History
		now := time.Now()
		for again := true; again && history.Failures < endless; now = now.Add(time.Minute) {
			_, again = c.policy.Next(&history, &c.failure, now)
		}
		if history.Failures != c.attempts {
			t.Errorf("%s: %d attempts a minute apart, want %d", name, history.Failures, c.attempts)
		}
	}
}

func TestAProvidersWaitIsNotCapped(t *testing.T) {
	failure := retry.Judge(retry.Throttled(nil, 300*sec))
	if wait, _ := retry.Default().Next(new(retry.History), failure, time.Now()); wait != 300*sec {
		t.Errorf("waits %s", wait)
	}
}
