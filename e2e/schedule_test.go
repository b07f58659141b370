package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// eventsIn reads the events that hooks have appended to a file.
func eventsIn(t *testing.T, p *harness.Project, name string) []job.Event {
	t.Helper()
	lines := p.Lines(name)
	events := make([]job.Event, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &events[i]); err != nil {
			t.Fatal(err)
		}
	}
	return events
}

func firstSchedule(p *harness.Project) service.Schedule {
	return p.Run("schedule", "list", "--json").JSON[[]service.Schedule]()[0]
}

func TestEachDateMakesOneJobAcrossKills(t *testing.T) {
	t.Parallel()
	p := harness.New(t, `
queues: {default: {min_delay: 0s, retry: {attempts: 10, base: 10ms}}}
hooks:
  tick: {on: {schedule: {every: 1 second, missed: all, overlap: queue}}, run: cat >> events}
`)
	server := p.Serve()
	for _, down := range []time.Duration{0, 2500 * time.Millisecond, 0} {
		p.AwaitLines("events", len(p.Lines("events"))+1)
		server.Kill()
		time.Sleep(down)
		server.Restart()
	}
	p.AwaitLines("events", max(7, len(p.Lines("events"))+1))
	server.Stop()

	// An attempt that a kill cut short is made again, as the same job.
	events := slices.CompactFunc(eventsIn(t, p, "events"), func(a, b job.Event) bool { return a.Job == b.Job })
	for i, event := range events {
		want := events[0].Window.To.Add(time.Duration(i) * time.Second)
		if event.Trigger != job.TriggerSchedule || !event.Window.To.Equal(want) || event.Window.To.Sub(event.Window.From) != time.Second {
			t.Fatalf("run %d is a %s for %v, want the second that ends at %s", i, event.Trigger, event.Window, want)
		}
	}
}

func TestAScheduleHandsOnEachCommitOnceInChunks(t *testing.T) {
	t.Parallel()
	p := harness.New(t, `
repos: {app: {url: ./app, poll: 0s}}
queues: {default: {concurrency: 1, min_delay: 0s}}
hooks:
  digest:
    on: {schedule: {every: 1 day, commits: {repo: app, chunk: 2}}}
    run: cat >> events; echo "$ECLUSE_COMMIT"
    then: announce
  announce: {run: cat >> announced}
`)
	p.Repo("app", 5)
	chunks := func(trigger job.Trigger) (all []string) {
		for _, event := range eventsIn(t, p, "events") {
			var subjects []string
			for _, commit := range event.Push.Commits {
				subjects = append(subjects, strings.TrimPrefix(strings.TrimSpace(commit.Message), "Commit "))
			}
			if event.Trigger == trigger {
				all = append(all, strings.Join(subjects, "+"))
			}
		}
		return all
	}
	before := firstSchedule(p)
	p.Run("run", "digest")
	if got, after := chunks(job.TriggerRun), firstSchedule(p); fmt.Sprint(got) != "[1+2 3+4 5]" ||
		!after.NextAt.Equal(before.NextAt) || after.Commits.Covered != "" || len(p.Lines("announced")) != 1 {
		t.Fatalf("a test run took %v, and left %+v", got, after)
	}

	p.Serve()
	runSoon := func(announcements int) {
		// On a slow machine the start may pass before it is stored.
		harness.Eventually(t, "a date is set", func() bool {
			start := time.Now().Add(2 * time.Second).Format(time.RFC3339)
			set := p.Run("schedule", "set", "digest", "--start", start, "--json").JSON[service.Schedule]()
			return time.Until(set.NextAt) < time.Hour
		})
		p.AwaitLines("announced", announcements)
		tip := p.Git("-C", "app", "rev-parse", "main")
		harness.Eventually(t, "the commits are covered", func() bool { return firstSchedule(p).Commits.Covered == tip })
	}
	runSoon(2)
	p.Git("-C", "app", "commit", "--allow-empty", "--date", "2001-01-01", "-m", "Commit 6")
	runSoon(3)
	if got := chunks(job.TriggerSchedule); fmt.Sprint(got) != "[1+2 3+4 5 6]" {
		t.Errorf("scheduled runs took %v", got)
	}
	if announced := eventsIn(t, p, "announced")[1]; len(announced.Cause.Batch.Results) != 3 || announced.Window == nil {
		t.Errorf("then was handed %+v", announced)
	}
	if said := p.Run("run", "digest").Stderr; !strings.Contains(said, "no new commits") {
		t.Errorf("a test run with nothing to cover said %q", said)
	}
}

func TestAServerFollowsAScheduleThroughEdits(t *testing.T) {
	t.Parallel()
	const config = "hooks: {tick: {%s run: cat >> events}}"
	p := harness.New(t, fmt.Sprintf(config, "on: {schedule: {every: 1 year}},"))
	p.Serve()
	p.Run("schedule", "set", "tick", "--every", "2 years")
	p.Write("ecluse.yaml", fmt.Sprintf(config, "on: {schedule: {every: 1 second}},"))
	p.AwaitLines("events", 1)
	p.Write("ecluse.yaml", fmt.Sprintf(config, ""))
	harness.Eventually(t, "the schedule has gone", func() bool {
		return len(p.Run("schedule", "list", "--json").JSON[[]service.Schedule]()) == 0
	})
}
