package job

import "fmt"

// Note adds a line of Écluse's own to an attempt's log.
func Note(attempt Attempt, format string, args ...any) {
	_, _ = fmt.Fprintf(attempt.Log(), "ecluse: "+format+"\n", args...) // The log never fails.
}
