package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

const (
	crashCommits, crashKills      = 500, 8
	crashConcurrency, crashPerSec = 4, 80
)

// The first attempt of each round that will be killed never ends by itself, and
// leaves the ticking to a child: what a careless recovery would leave running.
const crashHook = `#!/bin/sh
trace() { echo "$ECLUSE_COMMIT $ROUND/$$" >> trace; }
trace
if [ "$ROUND" != last ] && [ ! -d "round-$ROUND" ] && mkdir "round-$ROUND"; then
	while [ -e ecluse.yaml ]; do trace; sleep 0.01; done &
	wait
fi
trace
`

func TestBackfillKilledAtRandomMomentsFinishesWithTheSameCommand(t *testing.T) {
	t.Parallel()
	p := harness.New(t, fmt.Sprintf(`
repos: {app: {url: ./app}}
queues:
  default: {concurrency: %d, min_delay: 0s, rate: [%d/1s], adaptive: false, retry: {attempts: 20, base: 10ms, max: 10ms}}
hooks:
  index: {on: {push: {}}, run: [./hook.sh], env: {ROUND: "${ROUND}"}}
`, crashConcurrency, crashPerSec))
	p.Write("hook.sh", crashHook)
	p.Repo("app", crashCommits)
	backfill := []string{"backfill", "--since", "all", "--max", "0"}

	began := time.Now()
	started := func() int {
		n := len(attemptsIn(p.Lines("trace")))
		if elapsed := time.Since(began); n > crashPerSec*int(elapsed/time.Second+1) {
			t.Fatalf("%d starts within %s, at %d a second", n, elapsed, crashPerSec)
		}
		return n
	}
	random := rand.New(rand.NewPCG(2027, 1))
	for round := range crashKills {
		p.Env = []string{"ROUND=" + strconv.Itoa(round)}
		goal := started() + 1 + random.IntN(crashCommits/crashKills)
		process := p.Start(backfill...)
		if round%3 == 0 { // while it opens the store, recovers or plans
			time.Sleep(time.Duration(random.IntN(120)) * time.Millisecond)
		} else {
			harness.Eventually(t, "more commits have started", func() bool { return started() >= min(goal, crashCommits) || process.Exited() })
		}
		if process.Exited() {
			t.Fatalf("ended before the kill: %s", process.Output())
		}
		process.Kill()
	}
	p.Env = []string{"ROUND=last"}
	p.Run(backfill...)
	started()

	attempts := attemptsIn(p.Lines("trace"))
	checkNoAttemptOutlivesItsRetry(t, attempts)
	checkOnlyAttemptsInFlightRepeat(t, attempts, strings.Fields(p.Git("-C", "app", "rev-list", "main")))
	if most := mostAtOnce(attempts); most > crashConcurrency {
		t.Errorf("%d attempts ran at once", most)
	}
	jobs := jobsOf(p)
	if done := slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool { return j.State != job.Succeeded }); len(jobs) != crashCommits || len(done) != crashCommits {
		t.Errorf("%d jobs, of which %d succeeded", len(jobs), len(done))
	}
	if again := p.Run(append(backfill, "--json")...).JSON[job.Batch](); again.Total != 0 || again.Skipped != crashCommits {
		t.Errorf("one more backfill queued %d and skipped %d", again.Total, again.Skipped)
	}
}

func checkOnlyAttemptsInFlightRepeat(t *testing.T, attempts []*attempt, commits []string) {
	t.Helper()
	latest, repeated := map[string]*attempt{}, map[string]int{}
	for _, a := range attempts {
		if before := latest[a.subject]; before != nil {
			round, _, _ := strings.Cut(before.process, "/")
			repeated[round]++
		}
		latest[a.subject] = a
	}
	if missed := slices.IndexFunc(commits, func(id string) bool { return latest[id] == nil }); missed >= 0 {
		t.Errorf("commit %s never ran", commits[missed])
	}
	if len(repeated) == 0 || repeated["last"] > 0 {
		t.Errorf("attempts repeated, by round: %v", repeated)
	}
	for round, n := range repeated {
		if n > crashConcurrency {
			t.Errorf("%d attempts of round %s ran again, though at most %d were in flight", n, round, crashConcurrency)
		}
	}
}

const longJobConfig = `
queues:
  default: {concurrency: 1, min_delay: 0s, retry: {base: 10ms}}
hooks:
  long: {run: [./wait.sh]}
  once: {run: [./wait.sh], retry: {attempts: 1}}
`

func TestALongJobIsRetriedSoonAfterTheServerIsKilled(t *testing.T) {
	t.Parallel()
	p := harness.New(t, longJobConfig)
	p.Write("wait.sh", waitScript)
	server := p.Serve()
	batch := detach(p, "long", 1)
	p.AwaitLines("ticks", 1)

	server.Kill()
	server.Restart()
	p.AwaitLines("started", 2)
	p.AwaitLines("ticks", len(p.Lines("ticks"))+5)
	p.Write("release", "")

	p.Run("watch", batch.ID.String())
	checkNoAttemptOutlivesItsRetry(t, attemptsIn(p.Lines("ticks")))
	if j := jobsOf(p)[0]; j.Attempts != 2 || j.Partial {
		t.Errorf("job = %+v", j)
	}
}

func TestAJobWithOneAttemptIsNotRepeatedAfterAKill(t *testing.T) {
	t.Parallel()
	p := harness.New(t, longJobConfig)
	p.Write("wait.sh", waitScript)
	process := p.Start("submit", "once", inputs(p, "once", 1), "--lines")
	p.AwaitLines("started", 1)
	process.Kill()

	p.Start("resume", jobsOf(p)[0].Batch.String()).Wait(1)
	if j := jobsOf(p)[0]; j.State != job.Failed || !j.Partial || len(p.Lines("started")) != 1 {
		t.Errorf("started %d times; job = %+v", len(p.Lines("started")), j)
	}
}

func TestWatchAndLogsSeeAnEndingAcrossARestart(t *testing.T) {
	t.Parallel()
	p := harness.New(t, `
hooks:
  talk: {run: 'echo "attempt $ECLUSE_ATTEMPT"; exec ./wait.sh', retry: {base: 10ms}}
`)
	p.Write("wait.sh", waitScript)
	server := p.Serve()
	batch := detach(p, "talk", 1)
	watch, logs := p.Start("watch", batch.ID.String()), p.Start("logs", "-f", jobsOf(p)[0].ID.String())
	logs.Await("attempt 1")
	watch.Await("0/1 done")

	server.Kill()
	logs.Await("The server is away")
	p.Write("release", "")
	server.Restart()

	if report := watch.Wait(0); !strings.Contains(report.Stdout, "1 succeeded") {
		t.Error(report)
	}
	if log := logs.Wait(0); strings.Count(log.Stdout, "attempt 1\n") != 1 || !strings.HasSuffix(log.Stdout, "attempt 2\n") {
		t.Error(log)
	}
}
