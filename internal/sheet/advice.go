package sheet

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

const (
	warning = "warning"
	hint    = "hint"
)

// evidence is what a queue or hook has done in the span, under its present
// settings: advice that has been followed is not given again from the old figures.
type evidence struct {
	store.Activity
	summary   service.Summary
	from, now time.Time
	// changedAt is when the settings last changed, or zero.
	changedAt time.Time
}

// when ends a sentence about the evidence.
func (e *evidence) when() string {
	if e.changedAt.Equal(e.from) {
		return "since the last change"
	}
	return "in the last " + roughly(e.now.Sub(e.from))
}

// rule gives advice, or nil when the evidence is too thin or shows nothing wrong.
type rule func() *service.Advice

func apply(queue, hook string, rules ...rule) (all []service.Advice) {
	for _, rule := range rules {
		if advice := rule(); advice != nil {
			advice.Queue, advice.Hook = queue, hook
			all = append(all, *advice)
		}
	}
	return all
}

func urgency(advice service.Advice) int {
	if advice.Severity == warning {
		return 1
	}
	return 0
}

type (
	numbers = map[string]float64
	values  = map[string]string
)

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// twoDigits rounds a positive number to two significant digits.
func twoDigits(n float64, round func(float64) float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n))-1)
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", round(n/unit)*unit), 64)
	return rounded
}

// pace spells starts a second in the first unit in which they come to one or more.
func pace(perSecond float64) string {
	n, unit := perSecond*units.Day.Seconds(), "a day"
	switch {
	case perSecond >= 1:
		n, unit = perSecond, "a second"
	case perSecond*60 >= 1:
		n, unit = perSecond*60, "a minute"
	case perSecond*3600 >= 1:
		n, unit = perSecond*3600, "an hour"
	}
	return strconv.FormatFloat(twoDigits(n, math.Round), 'f', -1, 64) + " " + unit
}

// roughly spells a duration without its small change.
func roughly(d time.Duration) string {
	for _, unit := range []time.Duration{units.Day, time.Hour, time.Minute, time.Second, time.Millisecond} {
		if d >= 3*unit {
			return units.FormatDuration(d.Round(unit))
		}
	}
	return units.FormatDuration(d)
}

func seconds(s float64) time.Duration {
	return time.Duration(min(s, units.MaxDuration.Seconds()) * float64(time.Second))
}
