package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

const (
	// smallBatch is the most jobs that a report lists one by one.
	smallBatch       = 50
	logLinesShown    = 3
	mostKindsShown   = 5
	mostFailuresRead = service.MaxPageSize

	nothingToRun = "Nothing to run."
)

// reportWork prints the closing report of everything in w.
func (c *cli) reportWork(ctx context.Context, s service.Service, w *work) error {
	batches := slices.DeleteFunc(oldestFirst(w.batches), func(b job.Batch) bool { return b.Total == 0 })
	if len(batches)+len(w.jobs) == 0 {
		c.stdout.Print(nothingToRun)
	}
	for i, batch := range batches {
		if i > 0 {
			c.stdout.Print()
		}
		if err := c.reportBatch(ctx, s, batch); err != nil {
			return err
		}
	}
	if len(w.jobs) == 0 {
		return nil
	}
	jobs, tally := oldestFirst(w.jobs), tallyJobs(w.jobs)
	if len(jobs) <= smallBatch {
		listOutcomes(c.stdout, jobs)
	}
	c.stdout.Print(terminal.Bold.Of(count(tally.Total, "job"), ": "), tallyOf(tally))
	return c.reportFailures(ctx, s, c.stdout, slices.DeleteFunc(jobs, func(j job.Job) bool { return j.State != job.Failed }), tally.Failed)
}

// reportOne is the reporter of a command that is about a single batch.
func (c *cli) reportOne(s service.Service, w *work, id job.BatchID) reporter {
	return func(ctx context.Context) error {
		if c.options.json {
			return c.printJSON(w.batches[id])
		}
		return c.reportBatch(ctx, s, w.batches[id])
	}
}

func (c *cli) reportBatch(ctx context.Context, s service.Service, batch job.Batch) error {
	if batch.ArchivedIn != "" {
		summarise(c.stdout, batch)
		c.stdout.Print("It has been archived. Its jobs: ", c.hint("audit", "--jobs", "--batch", batch.ID))
		return nil
	}
	all := batch.Plus(batch.FollowUps)
	if all.Total <= smallBatch && all.Queued < all.Total {
		jobs, err := jobsMatching(ctx, s, job.Filter{Batch: batch.ID}).first(smallBatch)
		if err != nil {
			return err
		}
		slices.Reverse(jobs)
		listOutcomes(c.stdout, jobs)
	}
	summarise(c.stdout, batch)
	if all.Failed == 0 {
		return nil
	}
	failed, err := jobsMatching(ctx, s, job.Filter{Batch: batch.ID, States: []job.State{job.Failed}}).first(mostFailuresRead)
	if err != nil {
		return err
	}
	slices.Reverse(failed)
	if err := c.reportFailures(ctx, s, c.stdout, failed, all.Failed); err != nil {
		return err
	}
	c.stdout.Print()
	c.stdout.Print("To try again: ", c.hint("retry", batch.ID))
	return nil
}

// listOutcomes shows what each job did. It names hooks only when they differ.
func listOutcomes(to *terminal.Writer, jobs []job.Job) {
	mixed := slices.ContainsFunc(jobs, func(j job.Job) bool { return j.Hook != jobs[0].Hook })
	table := terminal.Table{Indent: 2}
	for _, j := range jobs {
		hook, title := "", titleOf(j)
		if mixed {
			hook = j.Hook
		}
		if title.Empty() {
			title = terminal.Plain.Of(j.ID)
		}
		news := newsOf(j)
		if j.State == job.Queued {
			news = brief(errorOf(j)) // the summary says why they all wait
		}
		table.Add(markOf(j.State), hook, title, terminal.Faint.Of(news.String()))
	}
	to.Table(&table)
	to.Print()
}

// markOf spares a success its word, so that anything else stands out.
func markOf(state job.State) terminal.Line {
	if state == job.Succeeded {
		return terminal.Green.Of("✓")
	}
	return stateOf(state)
}

func summarise(to *terminal.Writer, batch job.Batch) {
	verdict := terminal.Plain.Of("has not finished")
	switch {
	case batch.State.Ended():
		verdict = terminal.Plain.Of(stateOf(batch.State), " after ", took(batch.CreatedAt, batch.EndedAt))
	case batch.Queued == batch.Total:
		verdict = terminal.Plain.Of("is queued")
	}
	to.Print(terminal.Bold.Of("Batch ", batch.ID), " ", verdict)
	summary := newFacts()
	summary.add("Hooks", strings.Join(batch.Hooks, ", "), terminal.Faint.Of(" (", batch.Trigger, ")"))
	summary.add("Jobs", terminal.Join(", ", tallyOf(batch.Tally), some(batch.Skipped, "skipped")))
	summary.add("Follow-ups", tallyOf(batch.FollowUps))
	summary.add("Waiting", waitOf(batch.Waiting, batch.OpensAt))
	summary.add("Quota used", usageOf(batch.Usage))
	summary.add("Counts", countsOf(batch.Counts))
	summary.print(to)
}

func usageOf(usage job.Usage) terminal.Line {
	var attempts, cost string
	if usage.Attempts > 0 {
		attempts = count(usage.Attempts, "attempt")
	}
	if usage.Cost > 0 {
		cost = "cost " + humanize.Comma(usage.Cost)
	}
	return terminal.Join(", ", attempts, some(usage.Throttled, "throttled"), cost)
}

// reportFailures shows each kind of failure once, the commonest first. The
// jobs may be only some of the total.
func (c *cli) reportFailures(ctx context.Context, s service.Reader, to *terminal.Writer, jobs []job.Job, total int64) error {
	kinds := groupFailures(jobs)
	for _, kind := range kinds[:min(len(kinds), mostKindsShown)] {
		example := kind[0]
		total -= int64(len(kind))
		to.Print()
		to.Print(terminal.Red.Of(count(len(kind), "job"), " of ", example.Hook, " failed"))
		details := newFacts()
		details.add("Error", terminal.Plain.Of(errorOf(example)).Cut(4*briefWidth))
		if len(kind) == 1 {
			details.add("Job", titleOf(example))
		} else {
			details.add("First", titleOf(example))
		}
		details.add("Log", c.hint("logs", example.ID))
		details.print(to)
		if err := printLogTail(ctx, s, to, example.ID, logLinesShown); err != nil {
			return err
		}
	}
	if total > 0 {
		filter := "--state failed"
		if len(jobs) > 0 && jobs[0].Batch != 0 {
			filter += " --batch " + jobs[0].Batch.String()
		}
		to.Print()
		to.Print(count(total, "more job"), " failed: ", c.hint("jobs", filter))
	}
	return nil
}

func groupFailures(jobs []job.Job) [][]job.Job {
	var kinds [][]job.Job
	position := map[[2]string]int{}
	for _, j := range jobs {
		key := [2]string{j.Hook, errorOf(j)}
		if _, seen := position[key]; !seen {
			position[key] = len(kinds)
			kinds = append(kinds, nil)
		}
		kinds[position[key]] = append(kinds[position[key]], j)
	}
	slices.SortStableFunc(kinds, func(a, b []job.Job) int { return cmp.Compare(len(b), len(a)) })
	return kinds
}
