package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ecluse/ecluse/internal/provider"
	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/retry"
)

const (
	// exitTempFail is EX_TEMPFAIL of sysexits.h.
	exitTempFail = 75
	// signalledBase plus a signal's number is how a shell reports a death by it.
	signalledBase = 128
)

// judge gives an exit its verdict, or nil for a success. What the command
// reported comes first, then its exit code, and last a guess from its output.
func judge(status syscall.WaitStatus, onExit []int, retryAfter *time.Duration, stdout, stderr string) *retry.Error {
	code := status.ExitStatus()
	if code == 0 {
		return nil
	}
	failure := &retry.Error{Verdict: retry.VerdictPermanent, Kind: fmt.Sprintf("exit %d", code)}
	if status.Signaled() {
		code = signalledBase + int(status.Signal())
		failure.Kind = "signal " + strings.TrimPrefix(cmp.Or(unix.SignalName(status.Signal()), fmt.Sprint(int(status.Signal()))), "SIG")
	}
	detail := cmp.Or(lastLine(stderr), lastLine(stdout))
	guess := cmp.Or(provider.Guess(stderr), provider.Guess(stdout))
	switch {
	case retryAfter != nil:
		failure.Verdict, failure.After = retry.VerdictThrottled, *retryAfter
	case code == exitTempFail, slices.Contains(onExit, code), endedFromOutside(status):
		failure.Verdict = retry.VerdictTransient
	case guess != nil:
		failure.Verdict, failure.After, failure.Guessed = guess.Verdict, guess.After, true
		detail = guess.Error()
	}
	message := failure.Kind
	if detail != "" {
		message += ": " + detail
	}
	failure.Err = errors.New(message)
	return failure
}

// endedFromOutside tells a shutdown or a want of memory from the program's own fault.
func endedFromOutside(status syscall.WaitStatus) bool {
	return status.Signaled() &&
		slices.Contains([]syscall.Signal{unix.SIGKILL, unix.SIGTERM, unix.SIGHUP, unix.SIGINT}, status.Signal())
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return parse.Line(text[strings.LastIndexAny(text, "\r\n")+1:])
}
