package gate

import (
	"slices"
	"strings"
	"time"
)

const (
	// outageJobs different jobs that fail in a row make an outage.
	outageJobs = 5
	// The wait between probes doubles from the first figure to the second.
	firstOutageProbe, rarestOutageProbe   = time.Second, time.Minute
	firstBlockedProbe, rarestBlockedProbe = time.Minute, 15 * time.Minute

	longestDetail = 200
)

// hold stops a queue whose provider does no work, but for one probe at a time.
type hold struct {
	Since     instant       `json:"since,omitempty"`
	Blocked   bool          `json:"blocked,omitempty"`
	Detail    string        `json:"detail,omitempty"`
	Interval  time.Duration `json:"interval,omitempty"`
	NextProbe instant       `json:"next_probe,omitempty"`
	// The first Failing of Jobs have failed since the provider last answered.
	Failing int               `json:"failing,omitempty"`
	Jobs    [outageJobs]int64 `json:"jobs,omitzero"`
}

func (h *hold) active() bool { return h.Since != 0 }

func (h *hold) start(now instant) {
	if h.active() {
		h.NextProbe = now.add(h.Interval)
	}
}

func (h *hold) settle(now instant, r Reply, detectOutage bool) {
	// What was in flight when the hold began says nothing of a recovery.
	probe := h.active() && instantOf(r.Started) > h.Since
	switch {
	case r.Answer == Silent:
	case r.Answer == Blocked && !h.Blocked:
		h.begin(now, r, firstBlockedProbe)
	case r.Answer == Accepted || r.Answer == Refused && !h.Blocked:
		if probe || !h.active() {
			*h = hold{}
		}
	case probe:
		h.backOff(now)
	case !h.active() && detectOutage && !slices.Contains(h.Jobs[:h.Failing], r.Job):
		h.Jobs[h.Failing] = r.Job
		if h.Failing++; h.Failing == outageJobs {
			h.begin(now, r, firstOutageProbe)
		}
	}
}

func (h *hold) begin(now instant, r Reply, interval time.Duration) {
	*h = hold{
		Since: now, Blocked: r.Answer == Blocked, Interval: interval, NextProbe: now.add(interval),
		Detail: strings.ToValidUTF8(r.Detail[:min(len(r.Detail), longestDetail)], ""),
	}
}

func (h *hold) backOff(now instant) {
	rarest := rarestOutageProbe
	if h.Blocked {
		rarest = rarestBlockedProbe
	}
	h.Interval = min(2*h.Interval, rarest)
	h.NextProbe = now.add(h.Interval)
}

func (h *hold) reason() string {
	reason := "the provider seems to be down"
	if h.Blocked {
		reason = "the provider has blocked the account"
	}
	if h.Detail == "" {
		return reason
	}
	return reason + ": " + h.Detail
}
