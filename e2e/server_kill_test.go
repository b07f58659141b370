package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

func TestServerKilledUnderLoadLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	const submitters, kills, betweenKills = 64, 20, 25
	// Attempts outnumber kills, so that every job can succeed.
	p := harness.New(t, strings.Replace(serverConfig, "min_delay: 0s", "min_delay: 0s, retry: {attempts: 30, base: 1ms, max: 1ms}", 1))
	server := p.Serve()
	api := remoteAt(t, server.URL, server.Token)

	// A submitter repeats a request until it hears an answer, as a careful program does.
	submit := func(key string) job.ID {
		request := withText("echo", key)
		request.IdempotencyKey = key
		for {
			submitted, err := api.Submit(api.ctx, request)
			if problem.KindOf(err) != problem.Unavailable {
				if err != nil && t.Context().Err() == nil {
					t.Errorf("submitting %s: %v", key, err)
				}
				return submitted.ID
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
	var (
		acknowledged sync.Map
		count        atomic.Int64
		enough       atomic.Bool
		working      sync.WaitGroup
	)
	t.Cleanup(func() { enough.Store(true); working.Wait() })
	goal := make(chan struct{})
	for submitter := range submitters {
		working.Go(func() {
			for n := 0; !enough.Load(); n++ {
				key := fmt.Sprintf("%d-%d", submitter, n)
				acknowledged.Store(key, submit(key))
				if count.Add(1)%betweenKills == 0 {
					select {
					case goal <- struct{}{}:
					default:
					}
				}
			}
		})
	}
	for range kills {
		select {
		case <-goal:
		case <-api.ctx.Done():
			t.Fatalf("the submitters are stuck: %s", server.Output())
		}
		server.Kill()
		server.Restart()
	}
	enough.Store(true)
	working.Wait()

	for key, id := range acknowledged.Range {
		if again := submit(key.(string)); again != id {
			t.Errorf("the key %s gave %s, then %s", key, id, again)
		}
		if result := api.succeeds(id.(job.ID)).Result; string(result) != strconv.Quote(key.(string)) {
			t.Errorf("the key %s has the result %s", key, result)
		}
	}
	if stored := len(api.allJobs()); stored != int(count.Load()) {
		t.Errorf("%d jobs for %d keys", stored, count.Load())
	}
	t.Logf("%d jobs over %d kills", count.Load(), kills)
}
