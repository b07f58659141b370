package gate

import (
	"fmt"
	"time"
)

// pilot learns the pace that a provider allows: a refusal widens the gap between
// starts, and each acceptance narrows it.
type pilot struct {
	Gap   time.Duration `json:"gap,omitempty"`
	Next  instant       `json:"next,omitempty"`
	Cause instant       `json:"cause,omitempty"`
}

func (p *pilot) opening(int64) (instant, Reason) { return p.Next, LearnedPace }
func (p *pilot) slots() int                      { return 0 }
func (p *pilot) paced() bool                     { return p.Gap > 0 }
func (p *pilot) resume()                         { p.Next = 0 }

func (p *pilot) start(now instant, _ int64) {
	if p.paced() {
		p.Next = now.add(p.Gap)
	}
}

func (p *pilot) settle(now instant, r Reply) {
	switch {
	case r.Answer == Accepted:
		p.Gap = p.Gap * 99 / 100
	case r.Answer == Refused && instantOf(r.Started) >= p.Cause:
		p.Gap, p.Cause = min(max(p.Gap*3/2, 20*time.Millisecond), time.Minute), now
		p.Next = now.add(p.Gap)
	}
}

func (p *pilot) describe() (float64, string) {
	if !p.paced() {
		return 0, ""
	}
	pace := 1 / p.Gap.Seconds()
	return pace, fmt.Sprintf("Refusals have slowed the queue to %.3g starts a second.", pace)
}
