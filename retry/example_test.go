package retry_test

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ecluse/ecluse/retry"
)

func ExampleJudge() {
	busy := retry.Throttled(errors.New("slow down"), 30*time.Second)
	failure := retry.Judge(fmt.Errorf("upload: %w", busy))
	fmt.Println(failure.Verdict, failure.After, failure)
	// Output: throttled 30s upload: slow down
}

// The status alone would call this a refusal, but waiting will not mend it.
func ExampleJudgeResponse() {
	response := &http.Response{StatusCode: http.StatusTooManyRequests}
	body := `{"error": {"code": "insufficient_quota", "message": "Add credit to go on."}}`
	failure := retry.JudgeResponse(response, []byte(body))
	fmt.Println(failure.Verdict)
	fmt.Println(failure)
	// Output:
	// blocked
	// HTTP 429 Too Many Requests: Add credit to go on.
}

func ExamplePolicy_Next() {
	policy := retry.Default()
	policy.Attempts, policy.Jitter = 4, 0

	var history retry.History
	failure := retry.Judge(retry.Transient(errors.New("the index is restarting")))
	for {
		wait, again := policy.Next(&history, failure, time.Now())
		if !again {
			break
		}
		fmt.Println("again in", wait)
	}
	// Output:
	// again in 1s
	// again in 2s
	// again in 4s
}
