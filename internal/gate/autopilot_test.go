package gate_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/ecluse/ecluse/internal/gate"
)

var providers = flag.Int("providers", 0, "simulate this many random providers of each sort, and print the figures")

var sorts = []string{bare, headers, retryAfter}

// reference is a token bucket, with the loss that a queue of 10 at a time must stay under.
type reference struct {
	rate, burst, latency float64
	jobs                 int
	targets              map[string]float64
}

func references() []reference {
	targets := func(loss float64) map[string]float64 {
		return map[string]float64{bare: loss / 2, headers: loss / 4, retryAfter: loss}
	}
	return []reference{
		{50, 10, 0.02, 2000, targets(9.9)},
		{50, 10, 0.02, 15_000, targets(2.3)},
		{2, 2, 0.5, 400, targets(33)},
		{300, 50, 0.02, 30_000, targets(24)},
	}
}

// scenario covers, in any four seeds, prompt and slow refusals with exact and rounded resets.
func (r reference) scenario(tells string, seed uint64) scenario {
	p := &simProvider{
		kind: tokenBucket, tells: tells, twist: steady, rate: r.rate, size: r.burst,
		latency: r.latency, spread: 0.03, lag: []float64{r.latency, 0.0005}[seed%2], wholeSeconds: seed/2%2 == 1,
	}
	return scenario{provider: p, limits: gate.Limits{Concurrency: 10, Adaptive: true}, jobs: r.jobs, seed: seed}
}

// figures sums up outcomes as the cells of a table: the median, then the worst.
type figures []outcome

func (f figures) of(figure func(outcome) float64) (least, median, most float64) {
	var values []float64
	for _, o := range f {
		values = append(values, figure(o))
	}
	slices.Sort(values)
	return values[0], values[len(values)/2], values[len(values)-1]
}

func (f figures) String() string {
	leastUsed, used, _ := f.of(func(o outcome) float64 { return o.used })
	_, refusals, mostRefusals := f.of(func(o outcome) float64 { return o.refusals })
	_, loss, mostLoss := f.of(outcome.loss)
	return fmt.Sprintf("%.1f%% (%.1f%%) | %.2f (%.2f) | %.1f (%.1f)", used, leastUsed, refusals, mostRefusals, loss, mostLoss)
}

func runSafely(t *testing.T, s scenario) outcome {
	t.Helper()
	name := s.provider.String()
	o := s.run()
	if o.failed > 0 || o.exceeded {
		t.Errorf("seed %d, %s: %d jobs failed, written limit exceeded: %v", s.seed, name, o.failed, o.exceeded)
	}
	return o
}

func TestReferenceProviders(t *testing.T) {
	for _, tells := range sorts {
		for _, r := range references() {
			seeds := uint64(4)
			if *providers > 0 {
				seeds = 40
			} else if r.jobs > 20_000 {
				seeds = 1
			}
			var all figures
			for seed := range seeds {
				o := runSafely(t, r.scenario(tells, seed))
				if all = append(all, o); o.loss() > r.targets[tells] {
					t.Errorf("%s, %g a second, seed %d: lost %.2f, over %.2f", tells, r.rate, seed, o.loss(), r.targets[tells])
				}
			}
			if *providers > 0 {
				fmt.Printf("| %s | %g a second, %d jobs | %s | %.1f |\n", tells, r.rate, r.jobs, all, r.targets[tells])
			}
		}
	}
}

func TestLateStartsAreMadeUpFor(t *testing.T) {
	for _, tells := range sorts {
		r := references()[0]
		s := r.scenario(tells, 1)
		s.late = 0.008
		if o := runSafely(t, s); o.loss() > r.targets[tells] {
			t.Errorf("%s: lost %.2f, over %.2f", tells, o.loss(), r.targets[tells])
		}
	}
}

// A queue that can barely outrun the quota takes long to drain the burst, so its
// first refusals leave the rate in doubt.
func TestAPaceInDoubtIsNotKeptForLong(t *testing.T) {
	for seed, latency := range []float64{0.022, 0.025, 0.028} {
		s := reference{rate: 300, burst: 50, latency: latency, jobs: 30_000}.scenario(retryAfter, uint64(2*seed+1))
		s.provider.spread, s.provider.tail, s.late = 0.3, 1, 0.002
		if o := runSafely(t, s); o.loss() > 8 {
			t.Errorf("with replies in %g s: lost %.2f, over 8", latency, o.loss())
		}
	}
}

// As nginx's limit_req does by default, these refuse any call that follows another too closely.
func TestABanOnBurstsIsNotTakenForACap(t *testing.T) {
	for _, tells := range []string{bare, retryAfter} {
		for _, r := range []reference{{rate: 5, latency: 0.6}, {rate: 15, latency: 0.15}, {rate: 50, latency: 0.03}, {rate: 50, latency: 0.15}} {
			r.burst, r.jobs = 1, int(120*r.rate)
			s := r.scenario(tells, 1)
			s.provider.spread = 0.3
			if o := runSafely(t, s); o.used < 70 {
				t.Errorf("%s: used %.0f%%", s.provider, o.used)
			}
		}
	}
}

func TestASmallBucketWithRoundedResetsIsNotTakenForAWindow(t *testing.T) {
	for _, burst := range []float64{2, 3} {
		for _, rate := range []float64{5, 15, 50} {
			s := reference{rate: rate, burst: burst, latency: 0.005, jobs: int(120 * rate)}.scenario(headers, 3)
			if o := runSafely(t, s); o.loss() > 6 {
				t.Errorf("%s: lost %.1f, over 6", s.provider, o.loss())
			}
		}
	}
}

func TestJitteryBuckets(t *testing.T) {
	const firstUntunedSeed = 5000
	for _, tells := range sorts {
		var all figures
		for seed := range uint64(max(*providers, 24)) {
			all = append(all, runSafely(t, jitteryScenario(firstUntunedSeed+seed, tells)))
		}
		if _, median, _ := all.of(outcome.loss); median > 6 {
			t.Errorf("%s: the median loss is %.1f", tells, median)
		}
		if *providers > 0 {
			fmt.Printf("| %s | %s |\n", tells, all)
		}
	}
}

func TestRandomProviders(t *testing.T) {
	for _, tells := range sorts {
		var all figures
		groups := map[string]figures{}
		for seed := range uint64(max(*providers, 50)) {
			s := randomScenario(seed, tells)
			if *providers == 0 && s.seconds*s.provider.rate > 10_000 {
				continue
			}
			o := runSafely(t, s)
			all = append(all, o)
			for _, group := range []string{s.provider.kind, s.provider.twist} {
				groups[group] = append(groups[group], o)
			}
		}
		// The worst case grows with the number drawn, so only the usual draw bounds it.
		if _, median, worst := all.of(outcome.loss); median > 12 || worst > 80 && *providers == 0 {
			t.Errorf("%s: the median loss is %.1f and the worst %.1f", tells, median, worst)
		}
		if *providers > 0 {
			fmt.Printf("| %s | all | %s |\n", tells, all)
			for _, group := range []string{
				tokenBucket, fixedWindow, slidingWindow, concurrencyCap, tokenBudget, steady, halves, doubles, shared, strays,
			} {
				fmt.Printf("| | %s | %s |\n", group, groups[group])
			}
		}
	}
}

func TestWhatIsLearnedSurvivesRestarts(t *testing.T) {
	for _, tells := range sorts {
		r := reference{rate: 50, burst: 10, latency: 0.02, jobs: 300}
		restarting := r.scenario(tells, 1)
		restarting.restarts = true
		if got, want := restarting.run(), r.scenario(tells, 1).run(); got != want {
			t.Errorf("%s: got %+v with restarts and %+v without", tells, got, want)
		}
	}
}

// roomy is a backlog of 1,000 jobs for a provider whose quota it cannot reach.
func roomy() scenario {
	return reference{rate: 10_000, burst: 10_000, latency: 0.1, jobs: 1000}.scenario(bare, 1)
}

func TestStrayRefusalsSlowNothing(t *testing.T) {
	s := roomy()
	s.provider.twist = strays
	if o := runSafely(t, s); o.refusals == 0 || o.seconds > 11.5 {
		t.Errorf("took %.1f s with %.1f refusals in 100, want about 10 s", o.seconds, o.refusals)
	}
}

func TestAnOutageFailsFewJobs(t *testing.T) {
	s := roomy()
	s.broken = func(_ int64, now float64) bool { return now > 2 && now < 302 }
	o := s.run()
	if o.failed > 10 || o.seconds > 375 {
		t.Errorf("%d jobs failed in %.0f s, want at most 10, and a recovery within a minute", o.failed, o.seconds)
	}
	if *providers > 0 {
		fmt.Printf("A five-minute outage failed %d jobs of 1,000.\n", o.failed)
	}
}

func TestOneFailingJobHoldsNothingUp(t *testing.T) {
	s := roomy()
	s.broken = func(job int64, _ float64) bool { return job == 3 }
	if o := s.run(); o.failed != 1 || o.seconds > 10.2 {
		t.Errorf("%d jobs failed in %.1f s, want 1 in 10 s", o.failed, o.seconds)
	}
}
