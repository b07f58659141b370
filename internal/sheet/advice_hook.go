package sheet

import (
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/figures"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

const (
	// leastCases is how often a thing must happen to be more than bad luck.
	leastCases = 3
	// judgedRuns is how many of a schedule's last runs are looked at.
	judgedRuns = 10
)

type hookEvidence struct {
	evidence
	hook service.HookSheet
	// runs come newest first.
	runs []store.ScheduleRun
}

func (h *hookEvidence) advice() []service.Advice {
	return apply("", h.hook.Name, h.mendFailures, h.retryMore, h.timeout, h.overruns)
}

func (h *hookEvidence) mendFailures() *service.Advice {
	rate, jobs := h.summary.FailureRate, h.Succeeded+h.Failed
	if often, mostly := h.Failed >= 10 && rate >= 0.05, h.Failed >= leastCases && rate >= 0.5; !often && !mostly {
		return nil
	}
	advice := &service.Advice{
		Code: service.AdviceMendFailures, Severity: warning,
		Figures: numbers{"failure_rate": rate, "failed": float64(h.Failed), "jobs": float64(jobs)},
		Text:    fmt.Sprintf("%d of %d jobs (%s) failed %s.", h.Failed, jobs, percent(rate), h.when()),
	}
	// Refusals are among the kinds, and are seldom what jobs fail of.
	if h.hook.Figures.Refusals == 0 && len(h.hook.Errors) > 0 {
		advice.Values = values{"kind": h.hook.Errors[0].Kind}
		advice.Text += " The commonest error is “" + h.hook.Errors[0].Kind + "”."
	}
	advice.Text += " Mend the cause, then retry the failed jobs."
	return advice
}

// retryMore needs retries to work more often than not. With one attempt, nothing shows whether they would.
func (h *hookEvidence) retryMore() *service.Advice {
	// Any refusal may account for a job that took a second attempt.
	recovered, attempts := h.Recovered-h.Refusals, h.hook.Retry.Attempts
	if attempts < 2 || h.Exhausted < leastCases || recovered <= h.Exhausted || h.Timeouts >= h.Exhausted {
		return nil
	}
	return &service.Advice{
		Code: service.AdviceRetryMore, Severity: warning,
		Figures: numbers{
			"exhausted": float64(h.Exhausted), "recovered": float64(recovered),
			"attempts": float64(attempts), "suggested_attempts": float64(attempts + 2),
		},
		Text: fmt.Sprintf("%d jobs used up their %d attempts on transient errors %s, while a retry saved %d others. Set `retry.attempts: %d`.",
			h.Exhausted, attempts, h.when(), recovered, attempts+2),
	}
}

// timeout tells work that is slow from work that hangs, by how long it takes when it succeeds.
func (h *hookEvidence) timeout() *service.Advice {
	timeout, err := units.ParseDuration(h.hook.Timeout)
	if err != nil || timeout == 0 || h.Timeouts < leastCases {
		return nil
	}
	advice := &service.Advice{
		Figures: numbers{"timeouts": float64(h.Timeouts), "starts": float64(h.Starts)},
		Text:    fmt.Sprintf("%d of %d attempts ran into the timeout of %s %s", h.Timeouts, h.Starts, h.hook.Timeout, h.when()),
	}
	successes, p95 := figures.Successes(&h.Activity), seconds(h.summary.RunTime.P95)
	var suggested string
	switch {
	case successes >= 5 && p95 >= timeout/2:
		suggested = units.FormatDuration(2 * timeout)
		advice.Code, advice.Severity, advice.Figures["p95_seconds"] = service.AdviceRaiseTimeout, warning, p95.Seconds()
		advice.Text += fmt.Sprintf(", and the slower successes take %s.", roughly(p95))
	case successes >= 20 && max(h.Longest, time.Second) <= timeout/10:
		suggested = roughly(max(4*h.Longest, 5*time.Second))
		advice.Code, advice.Severity, advice.Figures["max_seconds"] = service.AdviceLowerTimeout, hint, h.Longest.Seconds()
		advice.Text += fmt.Sprintf(", yet no success took over %s: they hang, and hold a slot meanwhile.", roughly(h.Longest))
	default:
		return nil
	}
	advice.Values = values{"timeout": h.hook.Timeout, "suggested_timeout": suggested}
	advice.Text += fmt.Sprintf(" Set `timeout: %s`.", suggested)
	return advice
}

// overruns looks past the span, within which a monthly schedule would never have enough runs.
func (h *hookEvidence) overruns() *service.Advice {
	var runs, overruns int
	var longest time.Duration
	for _, run := range h.runs {
		if run.State == "" || runs == judgedRuns || run.Started.Before(h.changedAt) {
			continue
		}
		if runs++; run.Overran {
			overruns++
		}
		longest = max(longest, run.Took)
	}
	if overruns < leastCases {
		return nil
	}
	return &service.Advice{
		Code: service.AdviceScheduleOverruns, Severity: warning,
		Figures: numbers{"overruns": float64(overruns), "runs": float64(runs), "longest_seconds": longest.Seconds()},
		Text: fmt.Sprintf("%d of its last %d scheduled runs were still going at the next date, and the longest took %s. "+
			"Lengthen the interval, or set `count_from: finish`.", overruns, runs, roughly(longest)),
	}
}
