package e2e

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

func TestRetryFollowsMoreLoneJobsThanOneWatchMayName(t *testing.T) {
	t.Parallel()
	const jobs = service.MaxFollowed + 50
	p := harness.New(t, `
queues: {default: {concurrency: 8, min_delay: 0s}}
hooks: {quick: {run: ["true"]}}
`)
	server := p.Serve()
	p.Run("queue", "pause", "default")
	api := client.New(server.URL, server.Token)
	var submitters errgroup.Group
	submitters.SetLimit(32)
	for range jobs {
		submitters.Go(func() error {
			_, err := api.Submit(t.Context(), service.JobRequest{Hook: "quick"})
			return err
		})
	}
	if err := submitters.Wait(); err != nil {
		t.Fatal(err)
	}
	p.Run("cancel", "--hook", "quick")
	p.Run("queue", "resume", "default")
	server.Stop()

	revival := p.Run("retry", "--state", "cancelled", "--json").JSON[job.Revival]()
	if done := len(jobsOf(p, "--state", "succeeded")); revival.Retried != jobs || done != jobs {
		t.Errorf("%d retried and %d succeeded, of %d", revival.Retried, done, jobs)
	}
}
