package limit_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/retry"
)

var errFailed = errors.New("failed")

// bench submits calls to a queue on a fake clock, and notes each start as "name@second".
type bench struct {
	*testing.T
	queue *limit.Queue
	began time.Time
	calls sync.WaitGroup

	mu     sync.Mutex
	starts []string
	errs   []error
}

func withQueue(t *testing.T, limits limit.Limits, test func(*bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		policy := retry.Default()
		policy.Jitter = 0
		queue, err := limit.New(limits, limit.Retry(policy))
		if err != nil {
			t.Fatal(err)
		}
		test(&bench{T: t, queue: queue, began: time.Now()})
	})
}

// submit queues a call that fails with each of the errors in turn, then succeeds.
func (b *bench) submit(ctx context.Context, name string, failures ...error) {
	b.calls.Go(func() {
		_, err := limit.Do(ctx, b.queue, func(context.Context) (_ any, err error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.starts = append(b.starts, fmt.Sprintf("%s@%.1f", name, time.Since(b.began).Seconds()))
			if len(failures) > 0 {
				err, failures = failures[0], failures[1:]
			}
			return nil, err
		})
		b.mu.Lock()
		defer b.mu.Unlock()
		b.errs = append(b.errs, err)
	})
	synctest.Wait()
}

func (b *bench) with(opts ...limit.Option) context.Context { return limit.With(b.Context(), opts...) }

func (b *bench) expect(starts string, wantErr error) {
	b.Helper()
	b.calls.Wait()
	if got, err := strings.Join(b.starts, " "), errors.Join(b.errs...); got != starts || !errors.Is(err, wantErr) {
		b.Errorf("\ngot  %s, %v\nwant %s, %v", got, err, starts, wantErr)
	}
	if status := b.queue.Status(); status.Running != 0 || status.Waiting != 0 {
		b.Errorf("left %+v", status)
	}
}

func TestRetriesPassTheSameGate(t *testing.T) {
	withQueue(t, limit.Limits{}, func(b *bench) {
		for range 4 {
			b.submit(b.Context(), "a", retry.Transient(errFailed))
		}
		if err := b.queue.SetLimits(limit.Limits{MinDelay: time.Second}); err != nil {
			b.Fatal(err)
		}
		b.expect("a@0.0 a@0.0 a@0.0 a@0.0 a@1.0 a@2.0 a@3.0 a@4.0", nil)
	})
}

func TestABackoffHoldsNoSlotAndAttemptsRunOut(t *testing.T) {
	withQueue(t, limit.Limits{Concurrency: 1}, func(b *bench) {
		b.submit(b.Context(), "a", slices.Repeat([]error{retry.Transient(errFailed)}, 5)...)
		b.submit(b.Context(), "b", errFailed)
		b.expect("a@0.0 b@0.0 a@1.0 a@3.0", errFailed)
	})
}

func TestARefusalPausesEveryCall(t *testing.T) {
	withQueue(t, limit.Limits{Concurrency: 10}, func(b *bench) {
		b.submit(b.Context(), "a", retry.Throttled(errFailed, 30*time.Second))
		b.submit(b.with(limit.Priority(1)), "b")
		if status := b.queue.Status(); status.PausedUntil.IsZero() || !strings.Contains(status.Why, "pause") {
			b.Errorf("got %+v", status)
		}
		b.expect("a@0.0 b@30.0 a@31.0", nil)
	})
}

func TestABlockedAccountFailsNoCall(t *testing.T) {
	withQueue(t, limit.Limits{}, func(b *bench) {
		b.submit(b.Context(), "a", slices.Repeat([]error{retry.Blocked(errFailed)}, 4)...)
		time.Sleep(500 * time.Second)
		b.queue.Resume()
		b.expect("a@0.0 a@60.0 a@180.0 a@420.0 a@500.0", nil)
	})
}

func TestPriorityThenAge(t *testing.T) {
	withQueue(t, limit.Limits{MinDelay: time.Second}, func(b *bench) {
		for i, priority := range []int{0, -1, 0, 5, 0} {
			b.submit(b.with(limit.Priority(priority), limit.Key(fmt.Sprint(i%2))), fmt.Sprint(i))
		}
		b.expect("0@0.0 3@1.0 2@2.0 4@3.0 1@4.0", nil)
	})
}

func TestABlockedKeyHoldsBackNoOther(t *testing.T) {
	withQueue(t, limit.Limits{PerKey: limit.KeyLimits{MinDelay: time.Minute}}, func(b *bench) {
		for _, key := range []string{"a", "a", "a", "b", "", ""} {
			b.submit(b.with(limit.Key(key)), key)
		}
		b.expect("a@0.0 b@0.0 @0.0 @0.0 a@60.0 a@120.0", nil)
	})
}

func TestCheapCallsDoNotStarveACostlyOne(t *testing.T) {
	withQueue(t, limit.Limits{Budgets: []limit.Rate{{Count: 100, Per: time.Minute}}}, func(b *bench) {
		for _, cost := range []int64{60, 90, 10, 1} {
			b.submit(b.with(limit.Cost(cost)), fmt.Sprint(cost))
		}
		b.calls.Wait()
		slices.Sort(b.starts)
		b.expect("10@60.0 1@120.0 60@0.0 90@60.0", nil)
	})
}

func TestACancelledCallLeavesTheLine(t *testing.T) {
	withQueue(t, limit.Limits{MinDelay: time.Second}, func(b *bench) {
		ctx, cancel := context.WithCancel(b.Context())
		b.submit(ctx, "a", retry.Transient(errFailed))
		b.submit(ctx, "b")
		b.submit(b.Context(), "c")
		cancel()
		b.expect("a@0.0 c@1.0", context.Canceled)
	})
}

func TestAPanicFreesItsSlot(t *testing.T) {
	withQueue(t, limit.Limits{Concurrency: 1}, func(b *bench) {
		defer func() {
			if recover() == nil {
				b.Error("the panic was swallowed")
			}
			b.submit(b.Context(), "a")
			b.expect("a@0.0", nil)
		}()
		_, _ = limit.Do(b.Context(), b.queue, func(context.Context) (int, error) { panic("broken") })
	})
}

func TestImpossibleLimitsAndCostsAreRefused(t *testing.T) {
	for _, limits := range []limit.Limits{{Concurrency: -1}, {Rates: []limit.Rate{{Count: 5}}}, {Budgets: []limit.Rate{{Per: 1}}}} {
		if _, err := limit.New(limits); err == nil {
			t.Errorf("%+v was accepted", limits)
		}
	}
	withQueue(t, limit.Limits{Budgets: []limit.Rate{{Count: 100, Per: time.Minute}}}, func(b *bench) {
		request, _ := http.NewRequestWithContext(b.with(limit.Cost(101)), http.MethodGet, "http://example.com", nil)
		//nolint:bodyclose // There is no response.
		if _, err := b.queue.Transport(http.NewFileTransport(http.Dir(b.TempDir()))).RoundTrip(request); err == nil || !strings.Contains(err.Error(), "never fit the budget of 100 per 1m:") {
			b.Errorf("got %v", err)
		}
	})
}

// Such a policy has no backoff, so it would call a provider that refuses in a tight loop.
func TestAHalfFilledPolicyIsRefused(t *testing.T) {
	halfFilled := limit.Retry(retry.Policy{Attempts: 5})
	_, atNew := limit.New(limit.Limits{}, halfFilled)
	_, atDo := limit.Do(t.Context(), must.Get(limit.New(limit.Limits{})), func(context.Context) (int, error) { return 0, nil }, halfFilled)
	for _, err := range []error{atNew, atDo} {
		if err == nil || !strings.Contains(err.Error(), "start from retry.Default()") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnOutageIsProbedByFreshCalls(t *testing.T) {
	withQueue(t, limit.Limits{Concurrency: 10, Adaptive: true}, func(b *bench) {
		var failed atomic.Int64
		for range 200 {
			b.calls.Go(func() {
				if _, err := limit.Do(b.Context(), b.queue, func(context.Context) (any, error) {
					if time.Sleep(time.Second / 10); time.Since(b.began) < 5*time.Minute {
						return nil, retry.Transient(errFailed)
					}
					return nil, nil
				}); err != nil {
					failed.Add(1)
				}
			})
		}
		if b.calls.Wait(); failed.Load() > 0 {
			b.Errorf("%d calls failed", failed.Load())
		}
	})
}

func TestConcurrencyHoldsInACrowd(t *testing.T) {
	withQueue(t, limit.Limits{Concurrency: 4, PerKey: limit.KeyLimits{Concurrency: 1, MinDelay: 5 * time.Millisecond}}, func(b *bench) {
		random := rand.New(rand.NewPCG(1, 2))
		var all, done atomic.Int64
		var byKey [8]atomic.Int64
		for range 1000 {
			key, takes := random.IntN(len(byKey)), time.Duration(random.IntN(20))*time.Millisecond
			ctx, cancel := context.WithTimeout(b.Context(), time.Duration(random.IntN(4000))*time.Millisecond)
			priority := limit.Priority(random.IntN(3))
			b.calls.Go(func() {
				defer cancel()
				_, _ = limit.Do(ctx, b.queue, func(context.Context) (any, error) {
					if all, ofKey := all.Add(1), byKey[key].Add(1); all > 4 || ofKey > 1 {
						b.Errorf("%d running, %d of one key", all, ofKey)
					}
					time.Sleep(takes)
					all.Add(-1)
					byKey[key].Add(-1)
					return done.Add(1), nil
				}, limit.Key(fmt.Sprint(key)), priority)
			})
		}
		if b.expect("", nil); done.Load() < 500 {
			b.Errorf("only %d calls ran", done.Load())
		}
	})
}

// BenchmarkPacing sends 500 calls, 3 at a time, and times them on their own clock.
func BenchmarkPacing(b *testing.B) {
	for _, gap := range []time.Duration{10 * time.Millisecond, 2 * time.Millisecond} {
		b.Run(gap.String(), func(b *testing.B) {
			var took time.Duration
			var gaps, short int
			for b.Loop() {
				queue, _ := limit.New(limit.Limits{Concurrency: 3, MinDelay: gap})
				starts := make([]time.Time, 500)
				var calls sync.WaitGroup
				for i := range starts {
					calls.Go(func() {
						starts[i], _ = limit.Do(b.Context(), queue, func(context.Context) (time.Time, error) { return time.Now(), nil })
					})
				}
				calls.Wait()
				slices.SortFunc(starts, time.Time.Compare)
				for i, start := range starts[1:] {
					if took, gaps = took+start.Sub(starts[i]), gaps+1; start.Sub(starts[i]) < gap {
						short++
					}
				}
			}
			b.ReportMetric(100*float64(gaps)*gap.Seconds()/took.Seconds(), "%rate")
			b.ReportMetric(float64(short), "short-gaps")
		})
	}
}
