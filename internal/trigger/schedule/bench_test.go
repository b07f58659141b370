package schedule_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
	tt "github.com/ecluse/ecluse/internal/trigger/triggertest"
)

// BenchmarkDueTogether reports how late the actions of schedules that share a
// date start, on a queue with no limits.
func BenchmarkDueTogether(b *testing.B) {
	for _, count := range []int{1, 1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var late []time.Duration
			for b.Loop() {
				late = append(late, lateness(b, count)...)
			}
			slices.Sort(late)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(late[len(late)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(late[len(late)-1].Seconds()*1000, "worst-ms")
		})
	}
}

func lateness(b *testing.B, count int) (late []time.Duration) {
	w := tt.New(b, storetest.Database(b))
	due := time.Now().Add(time.Hour).Truncate(time.Hour).Add(time.Hour).UTC()
	for i := range count {
		name := fmt.Sprint("hook", i)
		w.Hook(name, nil)
		w.Schedules[name] = schedule.Definition{Every: "day", Start: due.Format(time.RFC3339), Timezone: "Europe/Paris"}
	}
	n := w.Open(engine.AllWork)
	defer n.Stop()
	w.Jump(due.Add(-1500 * time.Millisecond))
	for len(w.Starts("")) < count {
		time.Sleep(250 * time.Millisecond)
	}
	for _, start := range w.Starts("") {
		late = append(late, start.At.Sub(due))
	}
	return late
}
