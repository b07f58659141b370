package cli

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/terminal"
)

const (
	mostRunningShown = 8
	// The gap between plain lines doubles, from the first to the longest.
	firstGap, longestGap = 2 * time.Second, time.Minute
	// paceWindow is how far back the time left looks, once enough jobs end within it.
	paceWindow, paceSample = 30 * time.Second, 10
)

// progress shows how work is going: live on a terminal, in sparse lines elsewhere.
type progress struct {
	out   *terminal.Writer
	work  *work
	began time.Time
	// marks are moments at which the number of ended jobs changed.
	marks []mark

	lastNews string
	nextLine time.Time
	gap      time.Duration
}

type mark struct {
	at   time.Time
	done int64
}

func newProgress(out *terminal.Writer, w *work) *progress {
	now := time.Now()
	return &progress{out: out, work: w, began: now, nextLine: now.Add(firstGap), gap: firstGap}
}

func (p *progress) draw(now time.Time) {
	tally := p.work.tally()
	if tally.Total == 0 {
		return
	}
	done := tally.Total - tally.Open()
	p.note(now, done)
	counts := terminal.Join(dot,
		humanize.Comma(done)+"/"+humanize.Comma(tally.Total)+" done",
		tallyOf(tally, job.Failed, job.Cancelled, job.Running))
	if p.out.Interactive() {
		p.drawLive(now, tally, counts)
		return
	}
	why, until := p.waiting()
	if news := counts.String() + why; now.After(p.nextLine) && news != p.lastNews {
		p.out.Print(terminal.Join(dot, counts, p.timeLeft(now, tally.Open()), waitOf(why, until)))
		p.gap = min(2*p.gap, longestGap)
		p.lastNews, p.nextLine = news, now.Add(p.gap)
	}
}

func (p *progress) drawLive(now time.Time, tally job.Tally, counts terminal.Line) {
	running := oldestFirst(p.work.running)
	done := float64(tally.Total - tally.Open())
	table := terminal.Table{Indent: 2}
	for i, j := range running {
		done += float64(j.Percent) / 100
		if i < mostRunningShown {
			table.Add(j.Hook, titleOf(j), runningNote(j), stepOf(j), terminal.Faint.Of(roughly(now.Sub(j.StartedAt))))
		}
	}
	fraction := min(done/float64(tally.Total), 0.99)
	clock := p.timeLeft(now, tally.Open())
	if clock == "" {
		clock = roughly(now.Sub(p.began))
	}
	bar := terminal.Bar(fraction, min(p.out.Width()/4, 40))
	lines := []terminal.Line{terminal.Plain.Of(bar, terminal.Bold.Of(fmt.Sprintf(" %2d%%  ", int(100*fraction))),
		terminal.Join(dot, counts, terminal.Faint.Of(clock)))}
	lines = append(lines, table.Lines(p.out.Width())...)
	if hidden := len(running) - mostRunningShown; hidden > 0 {
		lines = append(lines, terminal.Faint.Of("  and ", hidden, " more"))
	}
	if waiting := waitOf(p.waiting()); waiting != "" {
		lines = append(lines, terminal.Plain.Of("  ", terminal.Join(": ", some(tally.Queued, "queued"), terminal.Yellow.Of(waiting))))
	}
	p.out.Live(lines...)
}

func runningNote(j job.Job) terminal.Line {
	switch {
	case j.State == job.Cancelling:
		return stateOf(j.State)
	case j.Attempts > 1:
		return terminal.Yellow.Of("attempt ", j.Attempts)
	default:
		return terminal.Line{}
	}
}

// waiting is why some of the queued work has not started, and until when.
func (p *progress) waiting() (why string, until time.Time) {
	for _, batch := range oldestFirst(p.work.batches) {
		if batch.Waiting != "" {
			return batch.Waiting, batch.OpensAt
		}
	}
	var oldest job.Job
	for _, j := range p.work.jobs {
		if j.Waiting != "" && (oldest.ID == 0 || j.ID < oldest.ID) {
			oldest = j
		}
	}
	return oldest.Waiting, oldest.DueAt
}

func (p *progress) note(now time.Time, done int64) {
	if len(p.marks) == 0 || p.marks[len(p.marks)-1].done != done {
		p.marks = append(p.marks, mark{now, done})
	}
	for len(p.marks) > paceSample && now.Sub(p.marks[1].at) > paceWindow {
		p.marks = p.marks[1:]
	}
}

// timeLeft projects the recent pace. It says nothing until there is one, nor
// while a stall makes it meaningless.
func (p *progress) timeLeft(now time.Time, open int64) string {
	const fewestMarks = 3
	if len(p.marks) < fewestMarks {
		return ""
	}
	first, last := p.marks[0], p.marks[len(p.marks)-1]
	measured := last.at.Sub(first.at)
	if last.done <= first.done || measured < time.Second || now.Sub(last.at) > measured {
		return ""
	}
	left := measured/time.Duration(last.done-first.done)*time.Duration(open) - now.Sub(last.at)
	if left < time.Second {
		return ""
	}
	return "about " + roughly(left) + " left"
}
