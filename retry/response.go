package retry

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/provider/parse"
)

// JudgeResponse turns an HTTP reply into an error that is marked with its verdict,
// or into nil for a status from 200 to 299. It reads the status, the headers and the
// error codes in body, for which the first 64 KiB are enough, and not response.Body.
func JudgeResponse(response *http.Response, body []byte) error {
	if response.StatusCode >= 200 && response.StatusCode < 300 {
		return nil
	}
	now := parse.Clock(response.Header, time.Now())
	reply := failedReply{
		status: response.StatusCode, header: response.Header, now: now,
		Fault: parse.ReadFault(response.Header, body), quotas: parse.Quotas(response.Header, now),
	}
	failure := &Error{Verdict: reply.verdict(), Kind: fmt.Sprintf("http %d", reply.status)}
	message := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.status, http.StatusText(reply.status)))
	if reply.Message != "" {
		message += ": " + reply.Message
	}
	if failure.Verdict == VerdictThrottled || failure.Verdict == VerdictTransient {
		var remark string
		if failure.After, remark = reply.wait(failure.Verdict); remark != "" {
			message += " (" + remark + ")"
		}
	}
	failure.Err = errors.New(message)
	return failure
}

type failedReply struct {
	parse.Fault
	status int
	header http.Header
	quotas []gate.Quota
	now    time.Time
}

func (r failedReply) verdict() Verdict {
	advice := r.header.Get("X-Should-Retry")
	switch {
	case r.blocked():
		return VerdictBlocked
	case advice == "false", r.status == http.StatusTooManyRequests && r.says("request too large"):
		return VerdictPermanent
	case r.throttled():
		return VerdictThrottled
	case advice == "true", r.status == http.StatusRequestTimeout, r.status >= 500,
		r.Has("RequestTimeout", "RequestTimeoutException"):
		return VerdictTransient
	default:
		return VerdictPermanent
	}
}

func (r failedReply) blocked() bool {
	switch {
	case r.status == http.StatusPaymentRequired, r.status == http.StatusInsufficientStorage:
		return true
	case r.status == http.StatusBadRequest && r.Has("invalid_request_error"):
		// Anthropic gives an empty account and a customer's own cap no code.
		if r.says("credit balance is too low") || r.says("reached your specified") && r.says("usage limits") {
			return true
		}
	case r.status == http.StatusTooManyRequests && r.says("limit for the current month"):
		// Nor does Pinecone its monthly allowances.
		return true
	}
	return r.Has(
		"insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded", // OpenAI
		"organization_spend_limit_exceeded", "project_spend_limit_exceeded", "api_key_spend_limit_exceeded",
		"billing_hard_limit_reached",
		"enforced_spend_limit_reached", "billing_error", // Anthropic
	)
}

func (r failedReply) throttled() bool {
	if r.status == http.StatusForbidden { // GitHub
		spent := slices.ContainsFunc(r.quotas, func(q gate.Quota) bool { return q.Remaining == 0 })
		if spent || r.secondaryLimit() {
			return true
		}
	}
	return r.status == http.StatusTooManyRequests || r.Has(
		"rate_limit_exceeded", "slow_down", "rate_limit_error", // OpenAI, Anthropic
		"RESOURCE_EXHAUSTED", "rateLimitExceeded", "userRateLimitExceeded", // Google
		"Throttling", "ThrottlingException", "ThrottledException", "RequestThrottled", // AWS
		"RequestThrottledException", "TooManyRequestsException", "ProvisionedThroughputExceededException",
		"TransactionInProgressException", "RequestLimitExceeded", "BandwidthLimitExceeded",
		"LimitExceededException", "SlowDown", "PriorRequestNotComplete", "EC2ThrottledException",
	)
}

func (r failedReply) secondaryLimit() bool { return r.says("secondary rate limit") }

func (r failedReply) says(words string) bool {
	return strings.Contains(strings.ToLower(r.Message), words)
}
