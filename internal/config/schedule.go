package config

import (
	"cmp"
	"errors"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/problem"
)

// Schedule starts a hook on a calendar. Its Timezone is always filled in.
type Schedule struct {
	calendar.Spec
	Commits *Commits
}

// Commits hands a scheduled run the commits that no run has covered.
type Commits struct {
	Repo string
	// Branch is empty for the repo's default branch.
	Branch string
	// Chunk is the most commits in one job.
	Chunk int
}

const defaultChunk, maxChunk = 50, 10_000

func readSchedule(v value) *Schedule {
	f, schedule := v.fields(), &Schedule{}
	defer f.done()
	spec, whole := &schedule.Spec, !v.keyless()
	for _, field := range []struct {
		key  string
		text *string
	}{
		{"every", &spec.Every}, {"at", &spec.At}, {"cron", &spec.Cron}, {"timezone", &spec.Timezone},
		{"start", &spec.Start}, {"count_from", &spec.CountFrom}, {"missed", &spec.Missed}, {"overlap", &spec.Overlap},
	} {
		text, ok := f.get(field.key).text()
		*field.text, whole = text, whole && ok == f.get(field.key).present()
	}
	if commits := f.get("commits"); commits.present() {
		schedule.Commits = readCommits(commits)
	}
	// The project's zone is known to be good, and loading it for each schedule would be most of the work.
	if whole {
		checkSchedule(*spec, f)
	}
	spec.Timezone = cmp.Or(spec.Timezone, v.r.project.Location.String())
	return schedule
}

func checkSchedule(spec calendar.Spec, f *fields) {
	_, err := calendar.Compile(spec)
	joined, _ := err.(interface{ Unwrap() []error })
	if joined == nil {
		return
	}
	for _, err := range joined.Unwrap() {
		mistake, _ := errors.AsType[*problem.Error](err)
		if field := f.get(mistake.Field); field.present() {
			field.refuse(mistake, "valid here")
		} else {
			f.lacks("one of every, at and cron", "every", "at", "cron")
		}
	}
}

func readCommits(v value) *Commits {
	f := v.fields()
	defer f.done()
	commits := &Commits{Chunk: or(f.get("chunk").count(maxChunk), defaultChunk)}
	commits.Branch, _ = f.get("branch").text()
	commits.Repo = f.repoName()
	return commits
}
