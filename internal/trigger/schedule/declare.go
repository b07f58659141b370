package schedule

import (
	"fmt"
	"maps"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/secret"
	"github.com/ecluse/ecluse/internal/store"
)

// Project is the schedules that a file or a program declares.
type Project struct {
	Name string
	// Timezone is that of a schedule which an operator gives none.
	Timezone string
	// Schedules are by hook.
	Schedules map[string]Definition
	// Only, if set, is the one hook that the declaration is about.
	Only string
	// History may be nil when no schedule has Commits.
	History History
	// Secrets are kept out of the errors that are stored.
	Secrets []string
}

// Definition is one hook's schedule.
type Definition struct {
	calendar.Spec
	Commits *Commits
}

// project is what this process knows of a project, beside what is stored.
type project struct {
	timezone string
	history  History
	masker   secret.Masker
}

// Declare stores a project's schedules, after Tx.Declare has stored its hooks.
// One that is as it was keeps its date and its override. From then on Fire runs
// the project's schedules.
func (sc *Scheduler) Declare(tx *engine.Tx, p Project) error {
	unstored := maps.Clone(p.Schedules)
	stored := tx.Schedules(p.Name)
	for _, row := range stored {
		delete(unstored, row.Hook)
	}
	for hook := range unstored {
		stored = append(stored, store.Schedule{Project: p.Name, Hook: hook})
	}
	now := sc.now()
	for _, row := range stored {
		if p.Only != "" && row.Hook != p.Only {
			continue
		}
		s := schedule{row, tx, now}
		before := specOf(&row)
		if err := s.declare(p); err != nil {
			return fmt.Errorf("the schedule of %s: %w", row.Hook, err)
		}
		if row.File != nil || row.Override != nil {
			tx.NoteRedefinition("schedule.set", p.Name, row.Hook, difference(before, specOf(&s.Schedule)))
		}
	}
	tx.AfterCommit(func() {
		projects := maps.Clone(*sc.projects.Load())
		projects[p.Name] = project{p.Timezone, p.History, secret.NewMasker(p.Secrets...)}
		sc.projects.Store(&projects)
	})
	return nil
}

func (s *schedule) declare(p Project) error {
	definition, named := p.Schedules[s.Hook]
	_, exists := s.tx.Hooks()[store.Qualify(s.Project, s.Hook)]
	before := inForce(&s.Schedule)
	switch {
	case named && !exists:
		return problem.New(problem.NotFound, "project %q has no such hook", s.Project)
	case exists && !named && s.File == nil:
		return nil
	case !named:
		s.File, s.Override = nil, nil
	case s.File == nil || s.File.Spec != definition.Spec:
		s.File, s.Override, s.Overridden = timing(definition.Spec, s.File, s.now), nil, nil
	case same(s.Commits, definition.Commits):
		return nil
	}
	s.follow(definition.Commits)
	if err := s.replan(before); err != nil {
		return err
	}
	s.save()
	return nil
}

// follow changes the commits that runs are handed. On another branch, the next
// run takes those made since the last window.
func (s *schedule) follow(commits *Commits) {
	if was := s.Commits; was != nil && (commits == nil || was.Repo != commits.Repo || was.Branch != commits.Branch) {
		s.Covered, s.Trouble = "", store.Trouble{}
		if s.clearAlert(); s.Run != nil {
			s.Run.Tip = ""
		}
	}
	s.Commits = commits
}

// timing is a spec as stored now, in place of another or of nil. If only its
// policies have changed, it keeps its dates.
func timing(spec calendar.Spec, replaced *store.Timing, now time.Time) *store.Timing {
	if replaced != nil && datesOf(replaced.Spec) == datesOf(spec) {
		return &store.Timing{Spec: spec, Stored: replaced.Stored}
	}
	// Dates fall on whole seconds, and the first is never early.
	return &store.Timing{Spec: spec, Stored: now.Add(time.Second - time.Nanosecond).Truncate(time.Second).UTC()}
}

func datesOf(spec calendar.Spec) calendar.Spec {
	spec.Missed, spec.Overlap = "", ""
	return spec
}

// replan finds the next date, if the timing in force gives other dates than it did before.
func (s *schedule) replan(before *store.Timing) error {
	after := inForce(&s.Schedule)
	if after == nil {
		return nil
	}
	d, err := compile(after)
	if err != nil || before != nil && datesOf(before.Spec) == datesOf(after.Spec) && before.Stored.Equal(after.Stored) {
		return err
	}
	s.skipOwed(skipChanged)
	if !s.Next.IsZero() && !s.Next.After(s.now) {
		s.skip(s.Next, s.Next, skipChanged)
	}
	s.Next, s.Overruns, s.Trouble = s.first(d), 0, store.Trouble{}
	s.clearAlert()
	return nil
}

// maxSkew is how far ahead of this node's clock another's is believed to be.
const maxSkew = time.Minute

// first is the date from which a schedule goes on after a change or a pause.
func (s *schedule) first(d dates) time.Time {
	switch {
	case d.FromFinish && s.busy():
		return time.Time{}
	case s.Last.After(s.now) && s.Last.Sub(s.now) < maxSkew:
		return d.after(s.Last)
	}
	return d.after(s.now)
}
