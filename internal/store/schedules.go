package store

import (
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/job"
)

// keptRuns bounds a schedule's history.
const keptRuns = 100

// Schedule is a hook's calendar, and how far it has got. Its times are on the wall clock.
type Schedule struct {
	Project string `json:"-"`
	Hook    string `json:"-"`

	// File is what the project declares, and Override what Overridden put in its place.
	File       *Timing  `json:"file,omitempty"`
	Override   *Timing  `json:"override,omitempty"`
	Overridden *Change  `json:"overridden,omitempty"`
	Paused     *Change  `json:"paused,omitempty"`
	Commits    *Commits `json:"commits,omitempty"`

	// Next is the first date that has not been dealt with, and Last the latest that has.
	Next time.Time `json:"next,omitzero"`
	Last time.Time `json:"last,omitzero"`
	// Owed are the dates that wait for their run, oldest first.
	Owed []time.Time `json:"owed,omitempty"`
	// Run is the latest that started, and Entries the number of the history's last entry.
	Run     *ScheduleRun `json:"run,omitempty"`
	Entries int64        `json:"entries,omitempty"`
	// Overruns counts the dates that found a run in hand, since one last ended in time.
	Overruns int `json:"overruns,omitempty"`

	// From is where the next run's window begins, and Covered the tip that runs have reached.
	From    time.Time `json:"from,omitzero"`
	Covered string    `json:"covered,omitempty"`
	// Trouble is zero unless the last try at reading commits failed.
	Trouble Trouble `json:"trouble,omitzero"`
}

// Timing is a calendar, and when it was first stored.
type Timing struct {
	calendar.Spec
	Stored time.Time `json:"stored"`
}

// Commits is the branch whose commits a schedule hands to its runs.
type Commits struct {
	Repo   string `json:"repo"`
	Branch string `json:"branch,omitempty"`
	Chunk  int    `json:"chunk"`
}

// Trouble is a row of failures, and when to try again.
type Trouble struct {
	Failures int       `json:"failures"`
	Error    string    `json:"error"`
	RetryAt  time.Time `json:"retry_at"`
}

// ScheduleRun is an entry of a schedule's history: a run, or dates that were skipped.
type ScheduleRun struct {
	Number int64       `json:"number"`
	Due    time.Time   `json:"due"`
	Batch  job.BatchID `json:"batch,omitzero"`
	// Until is the end of a run's window, or the last of the dates that were skipped.
	Until   time.Time `json:"until"`
	Skipped string    `json:"skipped,omitempty"`
	// Tip is what the run covers if it succeeds.
	Tip     string    `json:"tip,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// State is empty until it has ended.
	State   job.State     `json:"state,omitempty"`
	Took    time.Duration `json:"took,omitempty"`
	Overran bool          `json:"overran,omitempty"`
}

func (v *View) schedulesWhere(condition string, args ...any) []Schedule {
	return v.list(func(s *Schedule) []any { return []any{decoded(s), &s.Project, &s.Hook} },
		"SELECT state, project, hook FROM schedules WHERE "+condition, args...)
}

// Schedules lists the schedules of one project, or of all, by name.
func (v *View) Schedules(project string) []Schedule {
	where := conditions{}.and("hook <> ''").ifSet("project = ?", project)
	return v.schedulesWhere(where.text+" ORDER BY project, hook", where.args...)
}

// Schedule returns a hook's schedule. For a hook that has none, it holds the names alone.
func (v *View) Schedule(project, hook string) Schedule {
	if found := v.schedulesWhere("project = ? AND hook = ?", project, hook); len(found) > 0 {
		return found[0]
	}
	return Schedule{Project: project, Hook: hook}
}

// FirstWake is the earliest time at which one of a project's schedules needs a look, or zero.
func (v *View) FirstWake(project string) (at time.Time) {
	v.one("SELECT min(wake) FROM schedules WHERE project = ? AND wake > 0", []any{project}, moment(&at))
	return at
}

// SchedulesAwake lists a project's schedules that need a look by now, longest waiting first.
func (v *View) SchedulesAwake(project string, now time.Time, limit int) []Schedule {
	return v.schedulesWhere("project = ? AND wake > 0 AND wake <= ? ORDER BY wake LIMIT ?", project, stamp(now), limit)
}

// ReposToRead lists a project's repos whose commits a run is waiting for.
func (v *View) ReposToRead(project string, now time.Time) []string {
	return v.column[string]("SELECT DISTINCT repo FROM schedules WHERE project = ? AND read_at > 0 AND read_at <= ?", project, stamp(now))
}

// SchedulesToRead lists the schedules that are waiting for a repo's commits.
func (v *View) SchedulesToRead(project, repo string, now time.Time) []Schedule {
	return v.schedulesWhere("project = ? AND read_at > 0 AND read_at <= ? AND repo = ? ORDER BY read_at", project, stamp(now), repo)
}

// PutSchedule stores a schedule, with when to look at it and when to read its commits.
func (tx *Tx) PutSchedule(s *Schedule, wake, readAt time.Time) {
	var repo string
	if s.Commits != nil {
		repo = s.Commits.Repo
	}
	tx.send(`INSERT INTO schedules VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (project, hook) DO UPDATE
		SET wake = excluded.wake, repo = excluded.repo, read_at = excluded.read_at, state = excluded.state`,
		s.Project, s.Hook, stamp(wake), repo, stamp(readAt), tx.encode(s))
}

// DeleteSchedule forgets a schedule and its history.
func (tx *Tx) DeleteSchedule(s *Schedule) {
	tx.send("DELETE FROM schedules WHERE project = ? AND hook = ?", s.Project, s.Hook)
	tx.send("DELETE FROM schedule_runs WHERE project = ? AND hook = ?", s.Project, s.Hook)
}

func (v *View) runsWhere(condition string, args ...any) []ScheduleRun {
	return v.list(func(r *ScheduleRun) []any { return []any{decoded(r)} },
		"SELECT run FROM schedule_runs WHERE project = ? AND hook = ? "+condition, args...)
}

// ScheduleRuns lists a schedule's history, newest first.
func (v *View) ScheduleRuns(project, hook string) []ScheduleRun {
	return v.runsWhere("ORDER BY number DESC", project, hook)
}

// LastScheduleRun returns the newest entry of a schedule's history, or the zero value.
func (v *View) LastScheduleRun(s *Schedule) ScheduleRun {
	return append(v.runsWhere("AND number = ?", s.Project, s.Hook, s.Entries), ScheduleRun{})[0]
}

// ScheduleRunOf returns the entry of a batch, or the zero value.
func (v *View) ScheduleRunOf(s *Schedule, batch job.BatchID) ScheduleRun {
	return append(v.runsWhere("AND batch = ?", s.Project, s.Hook, int64(batch)), ScheduleRun{})[0]
}

// PutScheduleRun stores an entry. One with no number is added to the history, which forgets its oldest.
func (tx *Tx) PutScheduleRun(s *Schedule, run *ScheduleRun) {
	if run.Number == 0 {
		s.Entries++
		if run.Number = s.Entries; run.Number > keptRuns {
			tx.send("DELETE FROM schedule_runs WHERE project = ? AND hook = ? AND number <= ?", s.Project, s.Hook, run.Number-keptRuns)
		}
	}
	tx.send("INSERT INTO schedule_runs VALUES (?, ?, ?, ?, ?) ON CONFLICT (project, hook, number) DO UPDATE SET run = excluded.run",
		s.Project, s.Hook, run.Number, int64(run.Batch), tx.encode(run))
}
