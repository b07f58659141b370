package retry_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ecluse/ecluse/retry"
)

func ExampleJudge() {
	for _, err := range []error{
		fmt.Errorf("upload: %w", retry.Throttled(errors.New("slow down"), 30*time.Second)),
		retry.Transient(errors.New("the index is restarting")),
		context.DeadlineExceeded,
		retry.Blocked(errors.New("no credit is left")),
		retry.Permanent(context.DeadlineExceeded),
		errors.New("no such file"),
	} {
		switch failure := retry.Judge(err); failure.Verdict {
		case retry.VerdictThrottled:
			fmt.Println("pause for", failure.After, "after", err)
		case retry.VerdictTransient:
			fmt.Println("try again after", err)
		case retry.VerdictBlocked:
			fmt.Println("hold the queue, since", err)
		case retry.VerdictPermanent:
			fmt.Println("give up after", err)
		}
	}
	// Output:
	// pause for 30s after upload: slow down
	// try again after the index is restarting
	// try again after context deadline exceeded
	// hold the queue, since no credit is left
	// give up after context deadline exceeded
	// give up after no such file
}

// The status alone would call this a refusal, but waiting will not mend it.
func ExampleJudgeResponse() {
	response := &http.Response{StatusCode: http.StatusTooManyRequests}
	body := `{"error": {"code": "insufficient_quota", "message": "Add credit to go on."}}`
	err := retry.JudgeResponse(response, []byte(body))
	fmt.Println(retry.Judge(err).Verdict)
	fmt.Println(err)
	// Output:
	// blocked
	// HTTP 429 Too Many Requests: Add credit to go on.
}

func ExamplePolicy_Backoff() {
	policy := retry.Default()
	policy.Max, policy.Jitter = 5*time.Second, 0
	fmt.Println(policy.Backoff(0), policy.Backoff(1), policy.Backoff(2), policy.Backoff(3))
	// Output: 1s 2s 4s 5s
}
