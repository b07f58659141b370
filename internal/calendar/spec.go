// Package calendar reads dates as people type them, and says when a schedule is
// next due. It never looks at the clock or at the machine's time zone.
package calendar

// Spec is a schedule as people write it. It has one of Every, At and Cron.
type Spec struct {
	// Every is an interval, such as "2 weeks", "day" or "90m".
	Every string `json:"every,omitempty"`
	// At is the date and time of a single run.
	At string `json:"at,omitempty"`
	// Cron is a crontab line's five fields, or a word such as "@daily".
	Cron string `json:"cron,omitempty"`
	// Timezone is an IANA name. Empty means UTC.
	Timezone string `json:"timezone,omitempty"`
	// Start is the first run of Every, from which the later ones are counted.
	// Cron has no run before it.
	Start string `json:"start,omitempty"`
	// CountFrom is "start" (the default) or "finish".
	CountFrom string `json:"count_from,omitempty"`
	// Missed is "once" (the default), "skip" or "all".
	Missed string `json:"missed,omitempty"`
	// Overlap is "skip" (the default), "queue" or "cancel".
	Overlap string `json:"overlap,omitempty"`
}
