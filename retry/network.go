package retry

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"syscall"
)

// networkFault names the kind of a timeout or a failed connection, and returns
// "" for any other error, such as a bad certificate or a cancelled context.
func networkFault(err error) string {
	var timed interface{ Timeout() bool }
	if errors.As(err, &timed) && timed.Timeout() ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		return "timeout"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		// crypto/tls reports a peer's refusal of the handshake in this form.
		if op.Op == "remote error" || errors.Is(err, context.Canceled) {
			return ""
		}
		return "connection"
	}
	_, lookup := errors.AsType[*net.DNSError](err)
	_, request := errors.AsType[*url.Error](err)
	if lookup || request && errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ECONNREFUSED) {
		return "connection"
	}
	return ""
}
