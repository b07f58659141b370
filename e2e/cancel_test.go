package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

// The clean-up notes how long the ticks file is, before and after a few ticks' time.
const cancelConfig = `
queues:
  default: {concurrency: 1, min_delay: 0s, retry: {attempts: 5, base: 10ms}}
hooks:
  long: {run: [./wait.sh], on_cancel: clean}
  stubborn: {run: 'trap "" TERM; exec ./wait.sh', grace: 1h, on_cancel: clean}
  clean: {run: 'echo $(wc -l < ticks) $(sleep 0.2; wc -l < ticks) >> cleaned'}
`

func cancelProject(t *testing.T) *harness.Project {
	p := harness.New(t, cancelConfig)
	p.Write("wait.sh", waitScript)
	return p
}

// checkCleanedOnce expects one job to have started, once, and been cleaned up after.
func checkCleanedOnce(t *testing.T, p *harness.Project) {
	t.Helper()
	cleaned := p.Lines("cleaned")
	if len(cleaned) != 1 || len(p.Lines("started")) != 1 {
		t.Fatalf("%d starts and %d clean-ups", len(p.Lines("started")), len(cleaned))
	}
	if before, after, _ := strings.Cut(cleaned[0], " "); before != after {
		t.Errorf("the file grew from %s to %s lines while on_cancel ran", before, after)
	}
	partial := jobsOf(p, "--partial")
	if len(partial) != 1 || partial[0].State != job.Cancelled || partial[0].FollowUp == nil || partial[0].FollowUp.State != job.Succeeded {
		t.Errorf("partial jobs = %+v", partial)
	}
	if table := p.Run("jobs", "--partial"); !strings.Contains(table.Stdout, "succeeded clean") {
		t.Error(table)
	}
}

func TestCancelStopsAJobsChildrenThenCleansUpOnce(t *testing.T) {
	t.Parallel()
	withAndWithoutServer(t, func(t *testing.T, serve func(*harness.Project)) {
		p := cancelProject(t)
		serve(p)
		submit := p.Start("submit", "long", inputs(p, "long", 3), "--lines", "--json")
		p.AwaitLines("ticks", 1)

		answer := p.Run("cancel", "--hook", "long", "--json").JSON[job.Cancellation]()
		if answer != (job.Cancellation{Removed: 2, Stopping: 1}) {
			t.Errorf("answer = %+v", answer)
		}
		if batch := submit.Wait(1).JSON[job.Batch](); batch.Cancelled != 3 || batch.FollowUps.Succeeded != 1 {
			t.Errorf("batch = %+v", batch)
		}
		checkCleanedOnce(t, p)
	})
}

func TestACancelSurvivesAKillJustAfterIt(t *testing.T) {
	t.Parallel()
	p := cancelProject(t)
	server := p.Serve()
	batch := detach(p, "stubborn", 1).ID.String()
	p.AwaitLines("ticks", 1)

	p.Run("cancel", batch)
	server.Kill()
	server.Restart()

	p.Start("watch", batch).Wait(1)
	checkCleanedOnce(t, p)
}

func TestCancelWithNoServerRunsTheCleanUpOfAKilledCommand(t *testing.T) {
	t.Parallel()
	p := cancelProject(t)
	submit := p.Start("submit", "long", inputs(p, "long", 2), "--lines")
	p.AwaitLines("ticks", 1)
	submit.Kill()

	if result := p.Run("cancel", jobsOf(p)[0].Batch.String()); !strings.Contains(result.Stderr, "Clean-ups: 1 succeeded") {
		t.Error(result)
	}
	checkCleanedOnce(t, p)
}

func TestEveryWaiterReturnsWhenAQueuedJobIsCancelled(t *testing.T) {
	t.Parallel()
	p := cancelProject(t)
	p.Serve()
	detach(p, "long", 4)
	p.AwaitLines("started", 1)
	jobs := jobsOf(p)
	victim := slices.IndexFunc(jobs, func(j job.Job) bool { return j.State == job.Queued })
	var waiters []*harness.Process
	for _, j := range jobs {
		waiters = append(waiters, p.Start("watch", j.ID.String(), "--json"))
	}

	p.Run("cancel", jobs[victim].ID.String())
	if j := waiters[victim].Wait(1).JSON[job.Job](); j.State != job.Cancelled || j.Partial || j.Attempts != 0 {
		t.Errorf("job = %+v", j)
	}
	p.Write("release", "")
	for _, waiter := range slices.Delete(waiters, victim, victim+1) {
		waiter.Wait(0)
	}
	if len(p.Lines("started")) != 3 || len(p.Lines("cleaned")) != 0 {
		t.Errorf("started %q, cleaned %q", p.Lines("started"), p.Lines("cleaned"))
	}
}
