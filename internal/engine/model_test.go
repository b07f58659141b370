package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/retry"
)

// span is one attempt, as a provider would have seen it.
type span struct {
	from, to time.Duration
	spec     job.Spec
}

// One or two engines get random limits, jobs, failures, cancels, retries and restarts.
// No limit is exceeded, every job ends, and every listing agrees with a plain scan.
func TestRandomWork(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			simulate(t, randomLimits(random), func(t *testing.T, w *world) {
				all := randomSpecs(random, 60)
				var spans []span
				w.hook("h", func(ctx context.Context, a job.Attempt) error {
					event := a.Event()
					i := must.Get(strconv.Atoi(string(event.Input)))
					luck, from := rand.New(rand.NewPCG(seed, uint64(100*i+event.Attempt))), time.Since(w.began)
					err := takes(time.Duration(luck.IntN(400))*time.Millisecond)(ctx, a)
					w.mu.Lock()
					defer w.mu.Unlock()
					spans = append(spans, span{from, time.Since(w.began), all[i]})
					return []error{retry.Transient(errRefused), retry.Throttled(errRefused, 0), errRefused, err, err, err, err, err}[luck.IntN(8)]
				})
				n := stir(w, random, 1+int(seed%2), all)
				checkLimits(t, w.limits, spans)
				checkListings(t, n, len(all))
			})
		})
	}
}

func randomLimits(random *rand.Rand) gate.Limits {
	maybe := func(n int) int { return random.IntN(2) * (1 + random.IntN(n)) }
	limits := gate.Limits{
		Concurrency: 1 + random.IntN(6), MinDelay: time.Duration(maybe(100)) * time.Millisecond, Adaptive: random.IntN(2) == 0,
		PerKey: gate.KeyLimits{Concurrency: maybe(2), MinDelay: time.Duration(maybe(500)) * time.Millisecond},
	}
	if count := maybe(20); count > 0 {
		limits.Rates = []gate.Rate{{Count: int64(count), Per: time.Second}}
	}
	if random.IntN(2) == 0 {
		limits.Budgets = []gate.Rate{{Count: 30, Per: time.Second}}
	}
	return limits
}

func randomSpecs(random *rand.Rand, count int) []job.Spec {
	return specs("h", 0, count-1, func(_ int, s *job.Spec) {
		s.Key, s.Chain = []string{"", "a", "b"}[random.IntN(3)], []string{"", "", "main"}[random.IntN(3)]
		s.Priority, s.Cost = random.IntN(2), int64(random.IntN(10))
	})
}

// stir submits the jobs among other events, and returns once all have ended.
func stir(w *world, random *rand.Rand, engines int, rest []job.Spec) *node {
	nodes := make([]*node, engines)
	for i := range nodes {
		nodes[i] = w.open(engine.AllWork)
	}
	for len(rest) > 0 {
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		i := random.IntN(engines)
		n, size := nodes[i], min(len(rest), 1+random.IntN(8))
		switch jobs := n.jobs(job.Filter{}); {
		case len(jobs) > 0 && random.IntN(4) == 0:
			n.cancel(job.Filter{IDs: []job.ID{jobs[random.IntN(len(jobs))].ID}})
		case random.IntN(6) == 0:
			n.retry(job.Filter{States: []job.State{job.Failed, job.Cancelled}})
		case random.IntN(8) == 0:
			n.stop()
			nodes[i] = w.open(engine.AllWork)
		case size == 1:
			n.submit(rest[0])
			rest = rest[1:]
		default:
			n.batch(rest[:size]...)
			rest = rest[size:]
		}
	}
	for _, j := range nodes[0].jobs(job.Filter{}) {
		nodes[0].wait(j.ID)
	}
	return nodes[0]
}

func checkLimits(t *testing.T, limits gate.Limits, spans []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return int(a.from - b.from) })
	for i, s := range spans {
		// sum adds up this start and the earlier ones that are near it.
		sum := func(near func(span) bool, weigh func(span) int64) (total int64) {
			for j, other := range spans[:i+1] {
				if j == i || near(other) {
					total += weigh(other)
				}
			}
			return total
		}
		check := func(name string, most int64, near func(span) bool, weigh func(span) int64) {
			if got := sum(near, weigh); most > 0 && got > most {
				t.Errorf("%s: %d at %v, over %d, with %+v", name, got, s.from, most, limits)
			}
		}
		one := func(span) int64 { return 1 }
		within := func(d time.Duration) func(span) bool { return func(o span) bool { return s.from-o.from < d } }
		running := func(o span) bool { return o.to > s.from }
		sameKey := func(o span) bool { return s.spec.Key != "" && o.spec.Key == s.spec.Key }
		check("concurrency", int64(limits.Concurrency), running, one)
		check("min_delay", 1, within(limits.MinDelay), one)
		check("key concurrency", int64(limits.PerKey.Concurrency), func(o span) bool { return sameKey(o) && running(o) }, one)
		check("key min_delay", 1, func(o span) bool { return sameKey(o) && within(limits.PerKey.MinDelay)(o) }, one)
		check("chain", 1, func(o span) bool { return s.spec.Chain != "" && o.spec.Chain != "" && running(o) }, one)
		for _, rate := range limits.Rates {
			check("rate", rate.Count, within(rate.Per), one)
		}
		for _, budget := range limits.Budgets {
			check("budget", budget.Count, within(budget.Per), func(o span) int64 { return o.spec.Cost })
		}
	}
}

func checkListings(t *testing.T, n *node, count int) {
	all := n.jobs(job.Filter{})
	must.Equal(t, "jobs", len(all), count)
	for _, state := range job.States() {
		for _, partial := range []bool{false, true} {
			filter := job.Filter{States: []job.State{state}, Partial: partial, Since: all[count*3/4].CreatedAt}
			expected := slices.DeleteFunc(slices.Clone(all[:count*3/4+1]), func(j job.Job) bool { return j.State != state || partial && !j.Partial })
			if !slices.EqualFunc(n.jobs(filter), expected, func(a, b job.Job) bool { return a.ID == b.ID }) {
				t.Errorf("%+v lists other jobs than a scan", filter)
			}
			counts := must.Get(n.engine.Store().Get(t.Context(), func(v *store.View) map[job.State]int64 { return v.Count(filter) }))
			must.Equal(t, fmt.Sprint("count of ", state), counts[state], int64(len(expected)))
		}
	}
	must.Equal(t, "backlogs", len(must.Get(n.engine.Store().Get(t.Context(), (*store.View).Backlogs))), 0)
}
