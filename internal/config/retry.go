package config

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ecluse/ecluse/retry"
)

const maxAttempts, maxMultiplier, maxExitCode = 1_000_000, 100, 255

// Retry is a policy with the exit codes that count as transient beside 75.
type Retry struct {
	retry.Policy
	OnExit []int
}

// RetryOverride holds the retry keys that one place in a file sets. The rest are nil.
type RetryOverride struct {
	Attempts            *int
	Base, Max, Patience *time.Duration
	Multiplier, Jitter  *float64
	OnExit              []int
}

// Over returns base with these keys replaced. A base wait that is set without
// a max raises the max to match, so that it is never silently cut.
func (o RetryOverride) Over(base Retry) Retry {
	override(&base.Attempts, o.Attempts)
	override(&base.Base, o.Base)
	override(&base.Multiplier, o.Multiplier)
	override(&base.Jitter, o.Jitter)
	override(&base.Patience, o.Patience)
	base.Max = max(base.Max, base.Base)
	override(&base.Max, o.Max)
	if o.OnExit != nil {
		base.OnExit = o.OnExit
	}
	return base
}

func override[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func readRetry(v value) RetryOverride {
	f := v.fields()
	defer f.done()
	keys := RetryOverride{
		Attempts:   f.get("attempts").count(maxAttempts),
		Base:       f.get("base").duration(0),
		Multiplier: f.get("multiplier").number(1, maxMultiplier),
		Max:        f.get("max").duration(0),
		Jitter:     f.get("jitter").number(0, 1),
		Patience:   f.get("patience").duration(0),
	}
	if keys.Base != nil && keys.Max != nil && *keys.Max < *keys.Base {
		f.get("max").fail("is below base: raise it, or lower base")
	}
	if onExit := f.get("on_exit"); onExit.present() {
		keys.OnExit = []int{}
		for _, code := range onExit.list() {
			keys.OnExit = append(keys.OnExit, or(code.count(maxExitCode), 0))
		}
	}
	return keys
}

func (v value) number(least, most float64) *float64 {
	want := fmt.Sprintf("a number from %g to %g", least, most)
	return v.parsed(want, func(text string) (float64, error) {
		if number, err := strconv.ParseFloat(text, 64); err == nil && number >= least && number <= most {
			return number, nil
		}
		return 0, fmt.Errorf("%q is not %s", text, want)
	})
}
