package units

import (
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/retry"
)

type changes []string

func (c *changes) note(name, was, is string) {
	if was != is {
		*c = append(*c, name+": "+was+" → "+is)
	}
}

// LimitsDifference says which limits changed, such as "concurrency: 3 → 2".
func LimitsDifference(before, after gate.Limits) string {
	var c changes
	for _, name := range gate.Settings() {
		c.note(string(name), LimitText(before, name), LimitText(after, name))
	}
	return strings.Join(c, "; ")
}

// HookDifference says what changed in a hook's policy and timeout, such as "retry.attempts: 3 → 5".
func HookDifference(before, after retry.Policy, timeoutBefore, timeoutAfter time.Duration) string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	var c changes
	c.note("timeout", delayText(timeoutBefore), delayText(timeoutAfter))
	c.note("retry.attempts", strconv.Itoa(before.Attempts), strconv.Itoa(after.Attempts))
	c.note("retry.base", FormatDuration(before.Base), FormatDuration(after.Base))
	c.note("retry.multiplier", number(before.Multiplier), number(after.Multiplier))
	c.note("retry.max", FormatDuration(before.Max), FormatDuration(after.Max))
	c.note("retry.jitter", number(before.Jitter), number(after.Jitter))
	c.note("retry.patience", FormatDuration(before.Patience), FormatDuration(after.Patience))
	return strings.Join(c, "; ")
}
