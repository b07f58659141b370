package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/terminal"
)

const (
	dot = " · "
	// briefWidth bounds users' text in a table's cell.
	briefWidth = 72
)

// count spells "1 job" and "1,200 jobs".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// some spells "3 failed", and nothing for none.
func some(n int64, what string) string {
	if n == 0 {
		return ""
	}
	return humanize.Comma(n) + " " + what
}

// span spells a duration with no more precision than a person reads.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch whole := d.Round(time.Second); {
	case d < time.Second:
		return fmt.Sprintf("%dms", max(d, 0).Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case whole < time.Minute:
		return whole.String()
	case whole < time.Hour:
		return fmt.Sprintf("%dm%02ds", whole/time.Minute, whole%time.Minute/time.Second)
	case whole < 2*day:
		return fmt.Sprintf("%dh%02dm", whole/time.Hour, whole%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd%dh", whole/day, whole%day/time.Hour)
	}
}

// took spells the time from start to end, or to now while there is no end.
func took(start, end time.Time) string {
	switch {
	case start.IsZero():
		return ""
	case end.IsZero():
		return span(time.Since(start))
	default:
		return span(end.Sub(start))
	}
}

// stamp spells a moment on a project's clock.
func stamp(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format("2006-01-02 15:04:05 MST")
}

// waitOf adds to the reason for a wait how long it will last, if that is worth saying.
func waitOf(why string, until time.Time) string {
	const noticeable = 2 * time.Second
	if left := time.Until(until); why != "" && left > noticeable {
		return why + " (" + roughly(left) + " more)"
	}
	return why
}

// roughly spells an estimate, or a duration that keeps changing.
func roughly(d time.Duration) string {
	if d < time.Minute {
		return max(d, 0).Round(time.Second).String()
	}
	return span(d)
}

func styleOf(state job.State) terminal.Style {
	switch state {
	case job.Succeeded:
		return terminal.Green
	case job.Failed:
		return terminal.Red
	case job.Cancelled, job.Cancelling:
		return terminal.Yellow
	case job.Running:
		return terminal.Cyan
	default:
		return terminal.Plain
	}
}

func stateOf(state job.State) terminal.Line { return styleOf(state).Of(state) }

// tallyOf spells the counts that are not zero, among the given states.
func tallyOf(tally job.Tally, states ...job.State) terminal.Line {
	if states == nil {
		states = []job.State{job.Succeeded, job.Failed, job.Cancelled, job.Running, job.Queued}
	}
	var parts []any
	for _, state := range states {
		parts = append(parts, styleOf(state).Of(some(tally.In(state), string(state))))
	}
	return terminal.Join(", ", parts...)
}

func countsOf(counts job.Counts) terminal.Line {
	var parts []any
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, name+" "+humanize.Comma(counts[name]))
	}
	return terminal.Join(", ", parts...)
}

// textOf spells a JSON value: a string as it is, anything else indented, null as nothing.
func textOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	if json.Indent(&indented, value, "", "  ") != nil {
		return string(value)
	}
	return indented.String()
}

// brief puts the start of a text on one line.
func brief(text string) terminal.Line {
	const ample = 8 * briefWidth
	words := strings.Fields(text[:min(len(text), ample)])
	return terminal.Plain.Of(strings.Join(words, " ")).Cut(briefWidth)
}

// briefValue puts the start of a JSON value on one line.
func briefValue(value json.RawMessage) terminal.Line {
	if bytes.HasPrefix(value, []byte("{")) || bytes.HasPrefix(value, []byte("[")) {
		return brief(string(value))
	}
	return brief(textOf(value))
}

// titleOf says what a job is about.
func titleOf(j job.Job) terminal.Line {
	if j.Title != "" {
		return brief(j.Title)
	}
	return briefValue(j.Input)
}

func errorOf(j job.Job) string {
	if j.Error == nil {
		return ""
	}
	return *j.Error
}

// stepOf says how far a running job has come.
func stepOf(j job.Job) terminal.Line {
	percent := ""
	if j.Percent > 0 {
		percent = fmt.Sprintf("%d%%", j.Percent)
	}
	return terminal.Join(" ", percent, terminal.Join(": ", brief(j.Step), brief(j.Message)))
}

// newsOf is the one thing most worth knowing about a job in its state.
func newsOf(j job.Job) terminal.Line {
	switch j.State {
	case job.Succeeded:
		return briefValue(j.Result)
	case job.Running, job.Cancelling:
		return stepOf(j)
	case job.Queued:
		return brief(waitOf(j.Waiting, j.DueAt))
	default:
		return brief(errorOf(j))
	}
}

// facts is a list of labelled values that leaves out the empty ones.
type facts struct{ terminal.Table }

func newFacts() *facts { return &facts{terminal.Table{Indent: 2, Whole: true}} }

func (f *facts) add(label string, parts ...any) {
	if value := terminal.Plain.Of(parts...); !value.Empty() {
		f.Add(terminal.Faint.Of(label), value)
	}
}

func (f *facts) print(to *terminal.Writer) { to.Table(&f.Table) }
