package provider

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/retry"
)

// Only the end of the output is read: what came earlier was survived.
const guessedLines, guessedBytes = 10, 8 << 10

// statusLead is what makes a number an HTTP status, and not a line or part of a hash.
const statusLead = `\b(?:http(?:/[\d.]+)?(?: ?error)?|status(?:[ _]?code)?|(?:error|response) code|returned error)["']?[ :=]+`

var (
	throttledSigns = regexp.MustCompile(`(?i)` + statusLead + `429\b` +
		`|too ?many ?requests|\brate[ -]limited\b|\bRateLimit(?:Error|Exceeded)|\brate_limit_(?:error|exceeded)` +
		`|\brate[ -]?limit (?:\w+ ){0,2}(?:exceeded|reached|hit)\b|\b(?:exceeded|reached|hit) (?:\w+ ){0,3}rate[ -]?limit\b` +
		`|\bThrottlingException\b|\b(?:was|were|being|request) throttled\b|\bRESOURCE_EXHAUSTED\b`)
	transientSigns = regexp.MustCompile(`(?i)` + statusLead + `(?:408|50[0234]|529)\b` +
		`|service (?:is )?(?:temporarily |currently )?unavailable|bad gateway|gateway time-?out|overloaded_error` +
		`|connection (?:refused|reset|timed out)|(?:could not|couldn't|failed to|unable to) (?:connect to|resolve host)` +
		`|(?:network|host) is unreachable|no route to host|temporary failure in name resolution` +
		`|\b(?:i/o|TLS handshake) timeout|\b(?:ECONNREFUSED|ECONNRESET|ETIMEDOUT|EAI_AGAIN|APIConnectionError)\b`)
	waitSign = regexp.MustCompile(`(?i)(?:retry[ _-]after|(?:try again|retry) in)["']?[ :=]+` +
		`((?:[\d.]+(?:ms|s|m|h))+\b|[\d.]+(?: sec| *$|[,;)}]))`)
)

// Guess reads the end of a failed command's output for a plain statement that it
// was rate limited, or that a service was out of reach. It returns nil without one.
func Guess(lastLines string) *retry.Error {
	lines := strings.FieldsFunc(lastLines[max(len(lastLines)-guessedBytes, 0):],
		func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range slices.Backward(lines[max(len(lines)-guessedLines, 0):]) {
		guess := &retry.Error{Guessed: true, Err: errors.New(parse.Line(line))}
		switch {
		case throttledSigns.MatchString(line):
			guess.Verdict, guess.Kind = retry.VerdictThrottled, "rate limited"
			if found := waitSign.FindStringSubmatch(line); found != nil {
				guess.After, _ = ParseWait(strings.TrimRight(strings.TrimSuffix(found[1], " sec"), ",;)}"))
			}
			return guess
		case transientSigns.MatchString(line):
			guess.Verdict, guess.Kind = retry.VerdictTransient, "unreachable"
			return guess
		}
	}
	return nil
}
