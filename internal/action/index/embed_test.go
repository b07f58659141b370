package index

import (
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

func TestRequestsAreSizedForTheLimitThatBinds(t *testing.T) {
	perMinute := func(n int64) []gate.Rate { return []gate.Rate{{Count: n, Per: time.Minute}} }
	daily := []gate.Rate{{Count: 100, Per: 24 * time.Hour}}
	for _, c := range []struct {
		name       string
		limits     gate.Limits
		work, want int
	}{
		{"no budget", gate.Limits{Rates: perMinute(3)}, 1e6, 131_073},
		{"a budget", gate.Limits{Rates: perMinute(500), Budgets: perMinute(100_000)}, 1e6, 4000},
		{"few requests", gate.Limits{Rates: perMinute(10), Budgets: perMinute(100_000)}, 1e6, 25_000},
		{"a delay", gate.Limits{MinDelay: 6 * time.Second, Budgets: perMinute(100_000)}, 1e6, 25_000},
		{"hardly any request", gate.Limits{Rates: perMinute(1), Budgets: perMinute(100_000)}, 1e6, 50_000},
		{"a daily rate that suffices", gate.Limits{Rates: daily, Budgets: perMinute(100_000)}, 1e5, 4000},
		{"a daily rate that would not", gate.Limits{Rates: daily, Budgets: perMinute(100_000)}, 1e6, 12_500},
	} {
		if got := batchTokens(c.limits, c.work); got != c.want {
			t.Errorf("with %s a request reserves %d, want %d", c.name, got, c.want)
		}
	}
}
