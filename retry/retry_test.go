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
