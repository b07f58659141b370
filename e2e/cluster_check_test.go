package e2e

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

const chaosMaxCost = 5

// checkJobs compares what was acknowledged, what the provider saw and what is recorded.
func (c *chaos) checkJobs() {
	calls, gateway := map[job.ID][]int{}, 0
	var all []providerCall
	for _, queue := range []string{"rated", "gapped", "costly", "narrow"} {
		all = append(all, c.provider.on(queue)...)
	}
	for _, call := range all {
		switch id := call.event.Job; {
		case id == 0:
			gateway++
		case id != c.acknowledged[call.input.N]:
			c.t.Errorf("submit %d was acknowledged as job %s, and ran as job %s", call.input.N, c.acknowledged[call.input.N], id)
		case slices.Contains(calls[id], call.event.Attempt):
			c.t.Errorf("attempt %d of job %s was made twice", call.event.Attempt, id)
		default:
			calls[id] = append(calls[id], call.event.Attempt)
		}
	}
	recorded, repeated := c.nodes[0].allJobs(c.t, job.Filter{Trigger: job.TriggerSubmit}), 0
	for _, j := range recorded {
		// The attempt that succeeded reached the provider, and none came after it.
		if j.State != job.Succeeded || len(calls[j.ID]) == 0 || slices.Max(calls[j.ID]) != j.Attempts {
			c.t.Errorf("job %s is %s after %d attempts, and the provider saw %v", j.ID, j.State, j.Attempts, calls[j.ID])
		}
		if len(calls[j.ID]) > 1 {
			repeated++
		}
	}
	if len(recorded) != len(c.acknowledged) || len(calls) != len(c.acknowledged) {
		c.t.Errorf("of %d jobs, %d are recorded and %d reached the provider", len(c.acknowledged), len(recorded), len(calls))
	}
	// Totals are kept apart from jobs, and would count a second ending.
	if !c.database.Holds(`SELECT (SELECT count(*) FROM ecluse.jobs) = ALL
		(SELECT count(*) FROM ecluse.outcomes UNION ALL SELECT sum(succeeded + failed + cancelled) FROM ecluse.lanes)`) {
		c.t.Error("the endings do not add up to the jobs")
	}
	c.t.Logf("%d jobs reached the provider more than once; %d gateway calls; calls by node: %v", repeated, gateway, byNode(all))
}

// checkLimits judges starts exactly by their recorded times, and then by their
// arrivals. A start can be slow to arrive, but holds a slot meanwhile, so a window
// may see that many early starts besides its own. Longer windows keep that
// allowance from hiding a steady excess.
func (c *chaos) checkLimits() {
	for _, limit := range []struct {
		queue           string
		slots           int
		perSecond, each int64
		weigh           func(providerCall) int64
	}{
		{"rated", c.slots(), int64(c.rate()), 1, perCall},
		{"gapped", 3, int64((1000 + c.gap() - 1) / c.gap()), 1, perCall},
		{"costly", 3, int64(c.budget()), chaosMaxCost, func(call providerCall) int64 { return call.input.Cost }},
		{"narrow", 4, 0, 0, nil},
	} {
		all := c.provider.on(limit.queue)
		calls := slices.DeleteFunc(slices.Clone(all), c.fromThaw)
		atOnce := mostInFlight(calls, anyCall)
		c.t.Logf("%s: at most %d at once, of %d; %d with the %d calls that came from a thaw",
			limit.queue, atOnce, limit.slots, mostInFlight(all, anyCall), len(all)-len(calls))
		if atOnce > limit.slots {
			c.t.Errorf("%s exceeded its concurrency", limit.queue)
		}
		if limit.weigh == nil {
			if most := mostInFlight(calls, func(call providerCall) string { return call.input.Key }); most > 1 {
				c.t.Errorf("%s had %d calls of one key at once", limit.queue, most)
			}
			continue
		}
		c.t.Logf("%s: at most %d in a second, of %d", limit.queue, mostWithin(all, time.Second, limit.weigh), limit.perSecond)
		started := mostWithin(c.startsOn(limit.queue), time.Second, limit.weigh)
		if c.t.Logf("%s: at most %d in a second by the nodes' own record", limit.queue, started); started > limit.perSecond {
			c.t.Errorf("%s started %d in a second, over its %d", limit.queue, started, limit.perSecond)
		}
		for _, seconds := range []int64{1, 5} {
			most := mostWithin(calls, time.Duration(seconds)*time.Second, limit.weigh)
			if most > seconds*limit.perSecond+int64(limit.slots)*limit.each {
				c.t.Errorf("%s had %d in %d s, over its %d a second", limit.queue, most, seconds, limit.perSecond)
			}
		}
	}
}

// startsOn lists when the last attempt of each of a queue's jobs was started, in order.
func (c *chaos) startsOn(queue string) (starts []providerCall) {
	for _, j := range c.nodes[0].allJobs(c.t, job.Filter{Hook: queue}) {
		starts = append(starts, providerCall{from: j.StartedAt, input: providerInput{Cost: j.Cost}})
	}
	slices.SortFunc(starts, func(a, b providerCall) int { return a.from.Compare(b.from) })
	return starts
}

// fromThaw picks out what no queue can prevent: a call that was frozen on its
// way out, and sent on waking, after its slot had been given to another node.
func (c *chaos) fromThaw(call providerCall) bool {
	return slices.ContainsFunc(c.thaws[call.node], func(thaw time.Time) bool {
		return call.from.After(thaw) && call.from.Sub(thaw) < 500*time.Millisecond
	})
}
