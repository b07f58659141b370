package sheet

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

const (
	leastRefusals    = 10
	leastRefusalRate = 0.02
	// margin keeps a suggested pace just under the provider's.
	margin = 1.04
	// steadyMinutes is how long a queue must sit at a limit for that limit to be named.
	steadyMinutes  = 10
	growingMinutes = 3 * steadyMinutes
	leastGrowth    = 20
)

type queueEvidence struct {
	evidence
	queue service.Queue
	// minutes are the last whole ones, oldest first.
	minutes []store.Cell
}

type settings = map[gate.Setting]string

func (q *queueEvidence) advice() []service.Advice {
	return apply(q.queue.Name, "", q.stillPaused, q.refused, q.backlogGrowing, q.raiseLimit, q.keepOverride)
}

func (q *queueEvidence) refused() *service.Advice {
	if q.Refusals < leastRefusals || q.summary.RefusalRate < leastRefusalRate {
		return nil
	}
	advice := &service.Advice{
		Severity: warning, Text: fmt.Sprintf("%s of starts were refused %s", percent(q.summary.RefusalRate), q.when()),
		Figures: numbers{"refusal_rate": q.summary.RefusalRate, "refusals": float64(q.Refusals), "starts": float64(q.Starts)},
	}
	accepted, limit := q.accepted(), q.queue.LimitPerSecond
	switch {
	case accepted > 0 && (limit == 0 || accepted < limit):
		milliseconds := twoDigits(1000*margin/accepted, math.Ceil)
		delay := units.FormatDuration(time.Duration(math.Round(milliseconds * float64(time.Millisecond))))
		advice.Code, advice.Settings = service.AdviceSlowDown, settings{gate.SettingMinDelay: delay}
		advice.Figures["accepted_per_second"] = accepted
		advice.Text += fmt.Sprintf(", and the provider accepts about %s. Set `min_delay: %s`.", pace(accepted), delay)
	case slices.ContainsFunc(q.queue.Settings, func(s service.QueueSetting) bool { return s.Name == gate.SettingAdaptive && s.Value == "false" }):
		advice.Code, advice.Settings = service.AdviceTurnOnAdaptive, settings{gate.SettingAdaptive: "true"}
		advice.Text += ". Set `adaptive: true`, and the queue will find the pace that the provider accepts."
	default:
		return nil
	}
	return advice
}

// accepted is the provider's pace: the one learned, or else that of the minutes
// in the midst of refusals, in which the queue surely offered more than was taken.
func (q *queueEvidence) accepted() (perSecond float64) {
	if q.queue.LearnedPerSecond > 0 {
		return q.queue.LearnedPerSecond
	}
	var pressed []store.Cell
	for i := 1; i+1 < len(q.minutes); i++ {
		if !slices.ContainsFunc(q.minutes[i-1:i+2], func(c store.Cell) bool { return c.Refusals == 0 }) {
			pressed = append(pressed, q.minutes[i])
		}
	}
	if len(pressed) < 3 {
		return 0
	}
	return float64(figures.Successes(new(figures.Sum(pressed)))) / float64(60*len(pressed))
}

// stretch is whole minutes, through all of which jobs were queued.
type stretch []store.Cell

// backlogged returns the last minutes, or nil unless the queue was open and had a backlog in each.
func (q *queueEvidence) backlogged(minutes int) stretch {
	if len(q.minutes) < minutes || q.queue.Queued == 0 || q.queue.Paused != nil {
		return nil
	}
	last := q.minutes[len(q.minutes)-minutes:]
	if slices.ContainsFunc(last, func(c store.Cell) bool { return c.Level.Queued == 0 }) {
		return nil
	}
	return last
}

func (s stretch) level() store.Level { return s[len(s)-1].Level }

func (s stretch) slotsFull() bool {
	return !slices.ContainsFunc(s, func(c store.Cell) bool {
		return c.Level.Concurrency == 0 || c.Level.Running < int64(c.Level.Concurrency)
	})
}

func (s stretch) near(perSecond float64) bool {
	return perSecond > 0 && float64(figures.Sum(s).Starts) >= 0.85*perSecond*float64(60*len(s))
}

// raiseLimit names the limit that a backlog is waiting on, while the provider has no complaint.
func (q *queueEvidence) raiseLimit() *service.Advice {
	s := q.backlogged(steadyMinutes)
	sum := figures.Sum(s)
	if s == nil || sum.Succeeded == 0 || sum.Refusals > 0 || 20*sum.Errors > sum.Starts || q.queue.LearnedPerSecond > 0 {
		return nil
	}
	backlog, limit, slots := float64(q.queue.Queued), s.level().Limit, s.level().Concurrency
	switch {
	case s.near(limit) && backlog/limit >= 60*steadyMinutes:
		return &service.Advice{
			Code: service.AdviceRaisePace, Severity: hint,
			Figures: numbers{"minutes": steadyMinutes, "limit_per_second": limit, "backlog": backlog, "drain_seconds": backlog / limit},
			Text: fmt.Sprintf("It has run at its limit of %s for %d minutes with no refusal, and its %d queued jobs need %s more. "+
				"If the provider's quota allows, raise `rate` or lower `min_delay`.", pace(limit), steadyMinutes, q.queue.Queued, roughly(seconds(backlog/limit))),
		}
	case s.slotsFull() && !s.near(limit) && q.queue.Queued >= int64(slots):
		return &service.Advice{
			Code: service.AdviceRaiseConcurrency, Severity: hint, Settings: settings{gate.SettingConcurrency: strconv.Itoa(2 * slots)},
			Figures: numbers{"minutes": steadyMinutes, "concurrency": float64(slots), "backlog": backlog},
			Text: fmt.Sprintf("Every slot has been busy for %d minutes with no refusal, and %d jobs are queued. "+
				"If they may run side by side, try `concurrency: %d`.", steadyMinutes, q.queue.Queued, 2*slots),
		}
	}
	return nil
}

// backlogGrowing needs a queue that is doing all it may, so that jobs dated for later do not count.
func (q *queueEvidence) backlogGrowing() *service.Advice {
	s := q.backlogged(growingMinutes + 1)
	if s == nil || !s.slotsFull() && !s.near(s.level().Limit) && !s.near(s.level().Learned) {
		return nil
	}
	for i := 0; i < growingMinutes; i += steadyMinutes {
		if s[i+steadyMinutes].Level.Queued <= s[i].Level.Queued {
			return nil
		}
	}
	before, after, sum := s[0].Level.Queued, s.level().Queued, figures.Sum(s[1:])
	if after-before < leastGrowth {
		return nil
	}
	ended := sum.Succeeded + sum.Failed + sum.Cancelled
	return &service.Advice{
		Code: service.AdviceBacklogGrowing, Severity: warning,
		Figures: numbers{"minutes": growingMinutes, "backlog_before": float64(before), "backlog": float64(after), "ended": float64(ended)},
		Text: fmt.Sprintf("Jobs arrive faster than the queue may run them: in %d minutes, %d ended and the backlog went from %d to %d. "+
			"Raise its limits, or send it less.", growingMinutes, ended, before, after),
	}
}

func (q *queueEvidence) stillPaused() *service.Advice {
	paused := q.queue.Paused
	if paused == nil || q.queue.Queued == 0 || q.now.Sub(paused.At) < time.Hour {
		return nil
	}
	return &service.Advice{
		Code: service.AdviceStillPaused, Severity: warning, Values: values{"by": paused.By},
		Figures: numbers{"paused_seconds": q.now.Sub(paused.At).Seconds(), "backlog": float64(q.queue.Queued)},
		Text: fmt.Sprintf("It has been paused for %s, with a backlog of %d. Resume it, or cancel its jobs.",
			roughly(q.now.Sub(paused.At)), q.queue.Queued),
	}
}

func (q *queueEvidence) keepOverride() *service.Advice {
	for _, s := range q.queue.Settings {
		if s.Override == nil || s.Value == s.File || q.now.Sub(s.Override.At) < units.Week {
			continue
		}
		age := q.now.Sub(s.Override.At)
		return &service.Advice{
			Code: service.AdviceKeepOverride, Severity: hint,
			Figures: numbers{"age_seconds": age.Seconds()}, Values: values{"setting": string(s.Name), "value": s.Value, "file": s.File},
			Text: fmt.Sprintf("`%s: %s` has overridden the project's `%s` for %s. Write it into the project, or reset the queue.",
				s.Name, s.Value, s.File, roughly(age)),
		}
	}
	return nil
}
