package gate

import "time"

// LongestPause bounds any wait that a provider asks for.
const LongestPause = 24 * time.Hour

// The first gap after a pause is a tenth of the pause, up to widestRampGap.
const widestRampGap = time.Second

// pause stops the whole queue, then lets it pick up speed: each gap between
// starts is three quarters of the one before.
type pause struct {
	Until     instant       `json:"until,omitempty"`
	Gap       time.Duration `json:"gap,omitempty"`
	NextStart instant       `json:"next_start,omitempty"`
}

func (p *pause) extend(now instant, wait time.Duration) {
	if until := now.add(min(wait, LongestPause)); wait > 0 && until > p.Until {
		p.Until, p.Gap = until, max(p.Gap, min(wait/10, widestRampGap))
	}
}

func (p *pause) start(now instant) {
	if p.Gap == 0 || now < p.Until {
		return
	}
	p.NextStart = now.add(p.Gap)
	if p.Gap = p.Gap * 3 / 4; p.Gap < time.Millisecond {
		p.Gap = 0
	}
}

// skipRamp is for a queue whose learned pace already rules out a burst.
func (p *pause) skipRamp() { p.Gap = 0 }
