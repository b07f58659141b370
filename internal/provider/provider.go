// Package provider turns what a provider said, in a reply or in a command's
// output, into what a gate needs to hear.
package provider

import (
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/retry"
)

// Reply fills in the Answer, Wait and Detail for an attempt's end. A nil failure
// is an acceptance. The caller adds the rest.
func Reply(failure *retry.Error) gate.Reply {
	if failure == nil {
		return gate.Reply{Answer: gate.Accepted}
	}
	reply := gate.Reply{Wait: failure.After, Detail: parse.Line(failure.Error())}
	switch failure.Verdict {
	case retry.VerdictThrottled:
		reply.Answer = gate.Refused
	case retry.VerdictTransient:
		reply.Answer = gate.Unavailable
	case retry.VerdictBlocked:
		reply.Answer = gate.Blocked
	}
	return reply
}

// ParseWait reads "30s", or "30" as seconds. It refuses a negative or malformed
// wait, and cuts one longer than [gate.LongestPause].
func ParseWait(text string) (time.Duration, bool) {
	wait, ok := parse.Duration(text)
	return min(wait, gate.LongestPause), ok
}
