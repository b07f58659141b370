package retry

import (
	"fmt"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/provider/parse"
	"github.com/ecluse/ecluse/internal/units/span"
)

// wait is the pause that the reply asks for, with a remark if it was not taken as written.
func (r failedReply) wait(verdict Verdict) (time.Duration, string) {
	wait, told, remark := r.statedWait()
	if verdict == VerdictThrottled {
		if !told {
			wait = r.impliedWait()
		}
		if r.Daily {
			wait = untilPacificMidnight(r.now)
		}
	}
	if wait > gate.LongestPause {
		return gate.LongestPause, fmt.Sprintf("asked to wait %s, which was cut to %s",
			span.Format(wait.Round(time.Second)), span.Format(gate.LongestPause))
	}
	return wait, remark
}

// statedWait is the first readable wait, from the most precise source to the least.
func (r failedReply) statedWait() (wait time.Duration, told bool, remark string) {
	var rounding time.Duration
	if r.RoundedDown {
		rounding = time.Second
	}
	for _, source := range []struct {
		name, text, unit string
		extra            time.Duration
	}{
		{name: "Retry-After-Ms", text: r.header.Get("Retry-After-Ms"), unit: "ms"},
		{name: "Retry-After", text: r.header.Get("Retry-After")},
		{name: "retry delay", text: r.Wait, extra: rounding},
	} {
		if source.text == "" {
			continue
		}
		if wait, ok := parse.Delay(source.text+source.unit, r.now); ok {
			return max(wait, wait+source.extra), true, remark
		}
		remark = fmt.Sprintf("ignored the %s %q, which is not a wait", source.name, parse.Line(source.text))
	}
	return 0, false, remark
}

// impliedWait is the latest reset among the quotas that are used up, else the
// minute that GitHub, GitLab and Gemini expect when they name no wait.
func (r failedReply) impliedWait() time.Duration {
	var wait time.Duration
	for _, quota := range r.quotas {
		if quota.Remaining == 0 {
			wait = max(wait, quota.Reset)
		}
	}
	gitLab := r.header.Get("X-Gitlab-Meta") != ""
	gemini := r.Has("RESOURCE_EXHAUSTED") && r.Has("429")
	if wait == 0 && (r.secondaryLimit() || gitLab || gemini) {
		return time.Minute
	}
	return wait
}

// untilPacificMidnight uses standard time all year, so that it needs no zone
// database. In summer it waits an hour more than it must.
func untilPacificMidnight(now time.Time) time.Duration {
	pacific := time.FixedZone("PST", -8*60*60)
	year, month, day := now.In(pacific).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, pacific).Sub(now)
}
