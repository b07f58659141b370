package gate

// Reason names what delays a start.
type Reason uint8

// Paused and Held come from the provider. The others are ordinary pacing.
const (
	Open Reason = iota
	MinDelay
	RateSpent
	BudgetSpent
	LearnedPace
	QuotaSpent
	Resuming
	Paused
	Held
)

// String gives the reason in plain words, or "" when nothing delays the start.
func (r Reason) String() string {
	return [...]string{
		Open:        "",
		MinDelay:    "keeping the least delay between starts",
		RateSpent:   "the rate is used up",
		BudgetSpent: "the budget is used up",
		LearnedPace: "keeping to the pace learned from the provider",
		QuotaSpent:  "the provider reports its quota used up",
		Resuming:    "resuming gently after a pause",
		Paused:      "the provider asked for a pause",
		Held:        "the queue holds until the provider works again",
	}[r]
}

// Code names the reason for good, whatever its words become.
func (r Reason) Code() string {
	return [...]string{
		MinDelay: "min_delay", RateSpent: "rate", BudgetSpent: "budget", LearnedPace: "learned_pace",
		QuotaSpent: "quota", Resuming: "resuming", Paused: "throttled", Held: "held",
	}[r]
}
