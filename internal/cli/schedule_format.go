package cli

import (
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func scheduleTable(schedules []service.Schedule) *terminal.Table {
	table := &terminal.Table{Header: []string{"PROJECT", "HOOK", "SCHEDULE", "STATE", "NEXT", "LAST RUN", "NOTE"}, IfVaried: "PROJECT", Whole: true}
	for _, s := range schedules {
		var paused string
		if s.Paused != nil {
			paused = "paused " + changeOf(*s.Paused)
		}
		table.Add(s.Project, s.Hook, specOf(s.Spec), scheduleStateOf(s), stamp(s.NextAt, zoneNamed(s.Spec.Timezone)), lastRunOf(s),
			terminal.Join(dot, paused, overrideOf(s), terminal.Red.Of(brief(s.Error).String())))
	}
	return table
}

func (c *cli) printSchedule(s service.Schedule) {
	if s.State == "none" {
		c.stdout.Print(terminal.Bold.Of(s.Project, "/", s.Hook), " has no schedule.")
		return
	}
	c.stdout.Print(terminal.Bold.Of(s.Project, "/", s.Hook), "  ", scheduleStateOf(s))
	f := newFacts()
	f.add("schedule", specOf(s.Spec))
	f.add("override", overrideOf(s))
	if s.Paused != nil {
		f.add("paused", changeOf(*s.Paused))
	}
	f.add("next", stamp(s.NextAt, zoneNamed(s.Spec.Timezone)))
	f.add("owed", some(int64(s.Owed), "waiting to start"))
	f.add("last run", lastRunOf(s))
	if commits := s.Commits; commits != nil {
		f.add("commits", terminal.Join(" ", commits.Repo, commits.Branch), ", at most ", commits.Chunk, " in a job")
		f.add("covered", commits.Covered)
	}
	f.add("error", terminal.Red.Of(s.Error))
	f.print(c.stdout)
}

func runTable(runs []service.ScheduleRun, zone *time.Location) *terminal.Table {
	table := &terminal.Table{Header: []string{"DUE", "OUTCOME", "TOOK", "BATCH", "NOTE"}, Whole: true}
	for _, run := range runs {
		var batch, lasted, note string
		if run.Batch != 0 {
			batch = run.Batch.String()
		}
		if run.Seconds > 0 {
			lasted = span(time.Duration(run.Seconds * float64(time.Second)))
		}
		switch {
		case run.Overran:
			note = "outlasted its interval"
		case !run.Until.IsZero():
			note = "and every date to " + stamp(run.Until, zone)
		}
		table.Add(stamp(run.DueAt, zone), stateOf(job.State(run.Outcome)), lasted, batch, terminal.Join(": ", note, run.Reason))
	}
	return table
}

// specOf spells a schedule with the file's keys.
func specOf(spec service.ScheduleSpec) terminal.Line {
	var parts []any
	for _, field := range specFields(&spec) {
		switch {
		case field.value == &spec.Timezone:
			parts = append(parts, spec.Timezone)
		case *field.value != "":
			parts = append(parts, field.name+" "+*field.value)
		}
	}
	return terminal.Join(", ", parts...)
}

func overrideOf(s service.Schedule) terminal.Line {
	if s.Override == nil {
		return terminal.Line{}
	}
	file := "none"
	if s.File != nil {
		file = specOf(*s.File).String()
	}
	return terminal.Yellow.Of("set ", changeOf(*s.Override), " (file: ", file, ")")
}

func scheduleStateOf(s service.Schedule) terminal.Line {
	return map[string]terminal.Style{"running": terminal.Cyan, "paused": terminal.Yellow}[s.State].Of(s.State)
}

func lastRunOf(s service.Schedule) terminal.Line {
	if s.Last == nil {
		return terminal.Line{}
	}
	return terminal.Plain.Of(stateOf(job.State(s.Last.Outcome)), ", ", roughly(time.Since(s.Last.StartedAt)), " ago")
}

func (c *cli) warnOfNoServer(conn *connection) {
	if conn.local() {
		c.stderr.Print(terminal.Faint.Of("Schedules fire only while a server runs: "), c.hint("serve"))
	}
}
