package gate

import "math"

const (
	// Two refusals within nearCalls of each other are no accident.
	nearCalls = 8
	// testCalls go faster after a lone refusal.
	testCalls = 4
	// After waryStrays refusals that came to nothing, it takes three to be believed.
	waryStrays = 4
)

// doubt tells a quota from a stray refusal. A quota that has just refused a call
// has nothing left, so it will refuse again if the next few calls come faster.
type doubt struct {
	// Last is the start of the call that was last refused.
	Last instant `json:"last,omitempty"`
	// The test's calls started between From and To, and Left are still to come.
	From instant `json:"from,omitempty"`
	To   instant `json:"to,omitempty"`
	Left int     `json:"left,omitempty"`
	// Run counts the refusals that bear each other out, and Strays the recent lone ones.
	Run    int `json:"run,omitempty"`
	Strays int `json:"strays,omitempty"`
}

// start reports whether this start is part of a test.
func (d *doubt) start(now instant) bool {
	if d.Left == 0 {
		return false
	}
	d.Left, d.To = d.Left-1, now
	return true
}

// refused reports whether to believe a refusal, and else begins a test.
func (d *doubt) refused(served *ledger, started, now instant, certain bool) bool {
	near := d.Last != 0 && math.Abs(served.upTo(started)-served.upTo(d.Last)) < nearCalls
	if tested := started >= d.From && started <= d.To; near || tested {
		d.Run++
	} else {
		d.Run, d.Strays = 1, min(d.Strays+1, 4*waryStrays)
	}
	believed := certain || d.Run > 2 || d.Run == 2 && d.Strays < waryStrays
	if d.Last, d.Left = started, 0; believed {
		d.Strays /= 2
	} else {
		d.From, d.Left = now, testCalls
	}
	return believed
}
