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

// Each tenant has one request in flight at most, and none waits for another tenant.
func ExampleWith() {
	provider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer provider.Close()
	queue, err := limit.New(limit.Limits{Concurrency: 10, PerKey: limit.KeyLimits{Concurrency: 1}})
	if err != nil {
		panic(err)
	}
	client := &http.Client{Transport: queue.Transport(nil)}

	ctx := limit.With(context.Background(), limit.Key("tenant-7"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, provider.URL, nil)
	if err != nil {
		panic(err)
	}
	response, err := client.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	// Output: 200 OK
}

// An empty account holds the queue. Once it is topped up, there is no need to wait for the next probe.
func ExampleQueue_Resume() {
	queue, err := limit.New(limit.Limits{Concurrency: 10})
	if err != nil {
		panic(err)
	}
	ctx, giveUp := context.WithCancel(context.Background())
	_, _ = limit.Do(ctx, queue, func(context.Context) (string, error) {
		giveUp()
		return "", retry.Blocked(errors.New("no credit is left"))
	})
	fmt.Println(queue.Status().Why)

	queue.Resume()
	fmt.Println(queue.Status().Held, queue.SetLimits(limit.Limits{Concurrency: 2}))
	// Output:
	// the provider has blocked the account: no credit is left
	// false <nil>
}
