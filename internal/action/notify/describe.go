package notify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/internal/units"
)

const (
	listedCommits = 10
	shortID       = 7
	timeLayout    = "2 Jan 2006 15:04 MST"
)

// message is the default text for an event, not yet escaped.
type message struct{ headline, detail string }

func describe(event job.Event) message {
	var m message
	switch cause := cmp.Or(event.Cause, &job.Cause{}); {
	case cause.Alert != nil:
		m = describeAlert(cause.Alert)
	case cause.Batch != nil:
		m = describeBatch(cause.Batch)
	case cause.Job != nil:
		m = describeJob(cause.Job)
	case event.Push != nil:
		m = describePush(event.Push)
	case event.Trigger == job.TriggerSchedule:
		m = message{"Scheduled run of " + event.Hook, lines(describeWindow(event.Window), readable(event.Input))}
	default:
		m = message{"Message from " + event.Hook, readable(event.Input)}
	}
	m.headline = render.OneLine(event.Project + ": " + m.headline)
	return m
}

func describeAlert(alert *job.Alert) message {
	if alert.State == job.AlertCleared {
		return message{
			fmt.Sprintf("Recovered: %s %s", alert.Kind, alert.Subject),
			fmt.Sprintf("The alert was open for %s: %s", units.FormatDuration(alert.ClearedAt.Sub(alert.OpenedAt).Round(time.Second)), alert.Message),
		}
	}
	m := message{fmt.Sprintf("Alert on %s %s", alert.Kind, alert.Subject), alert.Message}
	if alert.Job != 0 {
		m.detail = lines(m.detail, "Details: ecluse show "+alert.Job.String())
	}
	return m
}

func describeBatch(batch *job.EndedBatch) message {
	figures := []string{fmt.Sprintf("%d of %s succeeded", batch.Succeeded, plural(batch.Total, "job"))}
	for _, name := range slices.Sorted(maps.Keys(batch.Counts)) {
		figures = append(figures, fmt.Sprintf("%s: %d", name, batch.Counts[name]))
	}
	var results []string
	for _, result := range batch.Results {
		if text := readable(result); text != "" {
			results = append(results, text)
		}
	}
	if batch.Truncated {
		results = append(results, "More results: ecluse jobs --batch "+batch.ID.String())
	}
	return message{fmt.Sprintf("%s finished (%s)", batch.Hook, strings.Join(figures, ", ")), strings.Join(results, "\n\n")}
}

func describeJob(cause *job.Job) message {
	headline := cause.Hook + " was cancelled"
	if cause.State == job.Failed {
		headline = fmt.Sprintf("%s failed after %s", cause.Hook, plural(int64(cause.Attempts), "attempt"))
	}
	var reason, partial string
	if cause.Error != nil {
		reason = *cause.Error
	}
	if cause.Partial {
		partial = "Part of its work may have been done."
	}
	return message{headline, lines(cause.Title, reason, partial, "Details: ecluse show "+cause.ID.String())}
}

func describePush(push *job.Push) message {
	var m message
	switch count := int64(len(push.Commits)); {
	case push.Tag != "":
		m.headline = fmt.Sprintf("New tag %s in %s", push.Tag, push.Repo)
	case count == 0:
		m.headline = fmt.Sprintf("%s in %s moved to %.*s", push.Branch, push.Repo, shortID, push.After)
	case push.Truncated:
		m.headline = fmt.Sprintf("At least %s on %s in %s", plural(count, "commit"), push.Branch, push.Repo)
	default:
		m.headline = fmt.Sprintf("%s on %s in %s", plural(count, "commit"), push.Branch, push.Repo)
	}
	if push.Forced {
		m.headline += " (forced)"
	}
	earlier := max(len(push.Commits)-listedCommits, 0)
	if earlier > 0 {
		m.detail = fmt.Sprintf("%d earlier, then:", earlier)
	}
	for _, commit := range push.Commits[earlier:] {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		m.detail = lines(m.detail, fmt.Sprintf("%.*s %s (%s)", shortID, commit.ID, cut(strings.TrimSpace(subject), 120), commit.Author.Name))
	}
	return m
}

func describeWindow(window *job.Window) string {
	if window == nil || window.From.IsZero() || window.To.IsZero() {
		return ""
	}
	return fmt.Sprintf("From %s to %s", window.From.Format(timeLayout), window.To.Format(timeLayout))
}

// readable gives a string as it is, null as nothing, and other JSON on one line.
func readable(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // Only an absent value fails.
	return compact.String()
}

func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func plural(count int64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
