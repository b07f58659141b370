package figures

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// classesPerDoubling puts every run time within 4.5% of the middle of its class.
const classesPerDoubling = 8

func addTime(a *store.Activity, took time.Duration) {
	if a.Times == nil {
		a.Times = map[int]int64{}
	}
	a.Times[int(math.Round(classesPerDoubling*math.Log2(float64(max(took, time.Microsecond)))))]++
	a.Longest = max(a.Longest, took)
}

func addLevel(a *store.Activity, level store.Level) {
	a.PeakQueued, a.PeakRunning = max(a.PeakQueued, level.Queued), max(a.PeakRunning, level.Running)
}

func add(sum, more *store.Activity) {
	sum.Starts += more.Starts
	sum.Refusals += more.Refusals
	sum.Errors += more.Errors
	sum.Timeouts += more.Timeouts
	sum.Succeeded += more.Succeeded
	sum.Failed += more.Failed
	sum.Cancelled += more.Cancelled
	sum.Recovered += more.Recovered
	sum.Exhausted += more.Exhausted
	sum.Cost += more.Cost
	sum.Longest = max(sum.Longest, more.Longest)
	addLevel(sum, store.Level{Queued: more.PeakQueued, Running: more.PeakRunning})
	if sum.Times == nil && len(more.Times) > 0 {
		sum.Times = map[int]int64{}
	}
	for class, n := range more.Times {
		sum.Times[class] += n
	}
}

// Sum adds up cells.
func Sum(cells []store.Cell) (sum store.Activity) {
	for i := range cells {
		add(&sum, &cells[i].Activity)
	}
	return sum
}

// Successes counts the starts that succeeded.
func Successes(a *store.Activity) (count int64) {
	for _, n := range a.Times {
		count += n
	}
	return count
}

func runTime(a *store.Activity) service.RunTime {
	classes, count := slices.Sorted(maps.Keys(a.Times)), Successes(a)
	quantile := func(share float64) float64 {
		rank := int64(math.Ceil(share * float64(count)))
		for _, class := range classes {
			if rank -= a.Times[class]; rank <= 0 {
				return min(time.Duration(math.Exp2(float64(class)/classesPerDoubling)), a.Longest).Seconds()
			}
		}
		return 0
	}
	return service.RunTime{Median: quantile(0.5), P95: quantile(0.95), Max: a.Longest.Seconds()}
}

func describe(a *store.Activity) service.Activity {
	return service.Activity{
		Starts: a.Starts, Refusals: a.Refusals, Errors: a.Errors,
		Succeeded: a.Succeeded, Failed: a.Failed, Cancelled: a.Cancelled, Cost: a.Cost, RunTime: runTime(a),
	}
}

// Summarise is the activity between two times, as users see it.
func Summarise(a *store.Activity, from, to time.Time) service.Summary {
	// A start may fall just before the span, and its refusal within it.
	share := func(part, whole int64) float64 { return float64(part) / float64(max(whole, part, 1)) }
	return service.Summary{
		From: from, To: to, Activity: describe(a), PeakBacklog: a.PeakQueued,
		RefusalRate: share(a.Refusals, a.Starts), FailureRate: share(a.Failed, a.Succeeded+a.Failed),
	}
}
