package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/service"
)

var (
	chaosJobs = flag.Int("chaos.jobs", 2000, "jobs in TestChaos; each 6,000 bring one more round of faults")
	chaosSeed = flag.Uint64("chaos.seed", 1, "seed of TestChaos's faults")
)

// chaos is one run: work for three nodes, and what is done to them meanwhile.
type chaos struct {
	t        *testing.T
	database *pgtest.Server
	nodes    []*machine
	provider *providerLog
	// pace is how many jobs a second the queues let through together.
	pace int
	// acknowledged holds the job that each submit was answered with.
	acknowledged []job.ID
	// thaws are when each node was woken.
	thaws map[string][]time.Time
}

// Each queue has one limit that binds. Of ten jobs, seven go to "rated".
const chaosProject = `
queues:
  rated: {concurrency: %[6]d, rate: [%[2]d/1s], adaptive: false, retry: &retry {attempts: 20, base: 100ms}, upstream: {url: %[1]s/rated}}
  gapped: {concurrency: 3, min_delay: %[3]dms, adaptive: false, retry: *retry}
  costly: {concurrency: 3, budget: [%[4]d/1s], adaptive: false, retry: *retry}
  narrow: {concurrency: 4, per_key: {concurrency: 1}, adaptive: false, retry: *retry}
  default: {min_delay: 0s, adaptive: false, retry: *retry}
hooks:
  rated: {queue: rated, http: {url: "%[1]s/rated?ms=5", headers: &node {Node: "${NODE}"}}}
  gapped: {queue: gapped, http: {url: "%[1]s/gapped?ms=5", headers: *node}}
  costly: {queue: costly, http: {url: "%[1]s/costly?ms=5", headers: *node}}
  narrow: {queue: narrow, http: {url: "%[1]s/narrow?ms=%[5]d", headers: *node}}
  tick: {on: {schedule: {every: 1 second, missed: all, overlap: queue}}, http: {url: %[1]s/tick, headers: *node}}
`

func (c *chaos) rate() int   { return c.pace * 8 / 10 }
func (c *chaos) slots() int  { return c.pace / 11 }
func (c *chaos) gap() int    { return 10_000 / c.pace }
func (c *chaos) budget() int { return c.pace * 3 / 10 }

// Three nodes work through every kind of fault, in a seeded order. The
// provider's own log then shows whether the promises held.
func TestChaos(t *testing.T) {
	t.Parallel()
	rounds := max(1, *chaosJobs/6000)
	c := &chaos{
		t: t, database: pgtest.New(t), provider: startProviderLog(t), pace: *chaosJobs / (20 * rounds),
		acknowledged: make([]job.ID, *chaosJobs), thaws: map[string][]time.Time{},
	}
	config := fmt.Sprintf(chaosProject, c.provider.URL, c.rate(), c.gap(), c.budget(), 2*c.gap(), c.slots())
	c.nodes, _ = startCluster(t, c.database.URL+"&lease=6s", config)
	t.Cleanup(c.showLogs)
	began := time.Now()

	var submitters, callers sync.WaitGroup
	calling, stopCalling := context.WithCancel(t.Context())
	defer stopCalling()
	t.Cleanup(submitters.Wait)
	for _, m := range c.nodes {
		url := m.URL + "/gateway/docs/rated/x?ms=5"
		callers.Go(func() { c.callGateway(calling, url) })
	}
	submitters.Go(c.submitAll)

	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	faults := slices.Repeat([]func(*machine){c.kill, c.kill, c.freeze, c.cutOff, c.dropConnections, c.crashDatabase}, rounds)
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	for _, fault := range faults {
		time.Sleep(time.Duration(300+random.IntN(700)) * time.Millisecond)
		fault(c.nodes[random.IntN(len(c.nodes))])
	}
	submitters.Wait()
	stopCalling()
	callers.Wait()
	c.awaitSubmitted()
	ended := time.Now()
	harness.Eventually(t, "the schedule has caught up", func() bool {
		return slices.ContainsFunc(c.provider.on("tick"), func(call providerCall) bool { return call.event.Window.To.After(ended) })
	})
	c.nodes[0].Run("schedule", "pause", "tick")
	for _, m := range c.nodes {
		m.awaitIdle(t)
	}
	t.Logf("%d jobs and %d faults in %s", *chaosJobs, len(faults), time.Since(began).Round(time.Second))
	c.checkJobs()
	c.checkLimits()
	t.Logf("%d dates fired, each once", checkEachDateFiredOnce(t, c.provider.on("tick")))
}

func (c *chaos) showLogs() {
	if c.t.Failed() {
		c.t.Logf("PostgreSQL:\n%s", c.database.Log())
		for _, m := range c.nodes {
			c.t.Logf("node %s, process %d:\n%s", m.name, m.PID(), m.Output().Stderr)
		}
	}
}

func (c *chaos) kill(m *machine) {
	m.Kill()
	m.network.LoseCommits(0)
	m.Restart()
}

func (c *chaos) freeze(m *machine) {
	m.Signal(syscall.SIGSTOP)
	c.awaitWrittenOff(m)
	c.thaws[m.name] = append(c.thaws[m.name], time.Now())
	m.Signal(syscall.SIGCONT)
}

func (c *chaos) cutOff(m *machine) {
	m.network.Set(pgtest.Silent)
	c.awaitWrittenOff(m)
	m.network.Set(pgtest.Up)
}

func (c *chaos) dropConnections(m *machine) {
	m.network.LoseCommits(20)
	for _, other := range c.nodes {
		other.network.Set(pgtest.Up)
	}
}

func (c *chaos) crashDatabase(*machine) {
	for _, step := range []func() error{c.database.Crash, c.database.Resume} {
		if err := step(); err != nil {
			c.t.Fatal(err)
		}
	}
}

// awaitWrittenOff waits until the others have taken a node for dead.
func (c *chaos) awaitWrittenOff(m *machine) {
	harness.Eventually(c.t, "the node's lease has run out", func() bool {
		return c.database.Holds(fmt.Sprintf(`SELECT count(*) = 0 FROM ecluse.nodes WHERE encode(profile, 'escape') LIKE '%%:%d"%%'`, m.PID()))
	})
}

// awaitSubmitted gives up only when jobs cease to end, however slow the machine.
func (c *chaos) awaitSubmitted() {
	for tenths := 1; tenths <= 10; tenths++ {
		harness.Eventually(c.t, fmt.Sprint(tenths, " tenths of the jobs have ended"), func() bool {
			return c.database.Holds(fmt.Sprint("SELECT sum(succeeded + failed) >= ", len(c.acknowledged)*tenths/10, " FROM ecluse.lanes WHERE hook <> 'tick'"))
		})
	}
}

// submitAll keeps a little ahead of the queues, so that faults meet submits too.
func (c *chaos) submitAll() {
	began := time.Now()
	var submits sync.WaitGroup
	inHand := make(chan struct{}, 256)
	for n := 0; n < len(c.acknowledged) && c.t.Context().Err() == nil; n++ {
		time.Sleep(time.Until(began.Add(time.Duration(n) * 800 * time.Millisecond / time.Duration(c.pace))))
		inHand <- struct{}{}
		submits.Go(func() {
			c.submit(n)
			<-inHand
		})
	}
	submits.Wait()
}

// submit asks one node after another, under one idempotency key, until one answers.
func (c *chaos) submit(n int) {
	hook, input := "rated", providerInput{N: n}
	switch n % 10 {
	case 0:
		hook = "gapped"
	case 1:
		hook, input.Cost = "costly", int64(1+n/10%chaosMaxCost)
	case 2:
		hook, input.Key = "narrow", strconv.Itoa(n/10%6)
	}
	encoded, _ := json.Marshal(input)
	request := service.JobRequest{
		Project: "docs", Hook: hook, IdempotencyKey: strconv.Itoa(n), Input: encoded, Key: input.Key, Cost: input.Cost,
	}
	for try := n; c.t.Context().Err() == nil; try++ {
		ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
		j, err := c.nodes[try%len(c.nodes)].api.Submit(ctx, request)
		if cancel(); err == nil {
			c.acknowledged[n] = j.ID
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (c *chaos) callGateway(ctx context.Context, url string) {
	caller := &http.Client{Timeout: 2 * time.Second}
	for ctx.Err() == nil {
		statusOf(caller, url)
		time.Sleep(200 * time.Millisecond)
	}
}
