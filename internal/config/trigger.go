package config

import (
	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/glob"
)

// On holds a hook's triggers. Any of them may be nil.
type On struct {
	Push     *Push
	Schedule *Schedule
	Alert    *Alert
}

// Push starts a hook when a ref moves.
type Push struct {
	// Repos names, in order, the repos that the file's patterns select. It is never empty.
	Repos []string
	// Branches and Tags are read through MatchBranch and MatchTag. An empty
	// Paths filters nothing.
	Branches, Tags, Paths glob.List
	// PerPush makes one job for each move of a branch, not one for each commit.
	PerPush bool
	Ordered bool
	// Backfill is whether backfills that name no hook include this one.
	Backfill bool
}

// MatchBranch reports whether a branch starts the hook. Where the file lists
// neither branches nor tags, all do; where it lists only tags, none does.
func (p *Push) MatchBranch(name string) bool {
	return (len(p.Branches) > 0 || len(p.Tags) == 0) && p.Branches.Match(name)
}

// MatchTag reports whether a tag starts the hook. None does unless the file lists tags.
func (p *Push) MatchTag(name string) bool { return len(p.Tags) > 0 && p.Tags.Match(name) }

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

// Alert starts a hook when an alert of its project opens or clears.
type Alert struct{}
