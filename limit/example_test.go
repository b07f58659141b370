package limit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/retry"
)

func ExampleDo() {
	policy := retry.Default()
	policy.Base = 10 * time.Millisecond
	indexer, err := limit.New(limit.Limits{Concurrency: 3, MinDelay: 20 * time.Millisecond}, limit.Retry(policy))
	if err != nil {
		panic(err)
	}

	attempts := 0
	vectors, err := limit.Do(context.Background(), indexer, func(context.Context) (int, error) {
		if attempts++; attempts == 1 {
			return 0, retry.Transient(errors.New("the index is restarting"))
		}
		return 120, nil
	}, limit.Priority(1))
	fmt.Println(vectors, err, attempts)
	// Output: 120 <nil> 2
}

func ExampleSpent() {
	model, err := limit.New(limit.Limits{Budgets: []limit.Rate{{Count: 10_000, Per: time.Minute}}})
	if err != nil {
		panic(err)
	}

	// Each call reserves 8,000 tokens and gives most back, so the second need not wait.
	for range 2 {
		answer, err := limit.Do(context.Background(), model, func(ctx context.Context) (string, error) {
			limit.Spent(ctx, 900)
			return "a summary", nil
		}, limit.Cost(8000))
		fmt.Println(answer, err)
	}
	// Output:
	// a summary <nil>
	// a summary <nil>
}

func ExampleQueue_Transport() {
	var calls atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, "stored")
	}))
	defer provider.Close()

	policy := retry.Default()
	policy.Base = 10 * time.Millisecond
	queue, err := limit.New(limit.Limits{Concurrency: 10, Adaptive: true}, limit.Retry(policy))
	if err != nil {
		panic(err)
	}
	client := &http.Client{Transport: queue.Transport(nil)}

	response, err := client.Post(provider.URL, "text/plain", strings.NewReader("a document"))
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	fmt.Println(response.Status, string(body), calls.Load())
	// Output: 200 OK stored 2
}
