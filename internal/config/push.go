package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/glob"
)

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

func readPush(v value) *Push {
	f := v.fields()
	defer f.done()
	push := &Push{
		Repos:    selectRepos(f),
		Branches: f.get("branches").patterns("refs/heads/"),
		Tags:     f.get("tags").patterns("refs/tags/"),
		Paths:    f.get("paths").patterns(""),
		PerPush:  f.get("per").choice("commit", "push") == "push",
		Ordered:  or(f.get("ordered").boolean(), false),
	}
	push.Backfill = or(f.get("backfill").boolean(), !push.PerPush)
	return push
}

// patterns drops needless, the start of a ref's full name, from each pattern.
func (v value) patterns(needless string) glob.List {
	var list glob.List
	for _, item := range v.filledList() {
		if pattern := item.pattern(); pattern != "" {
			name := strings.TrimPrefix(pattern, "!")
			list = append(list, pattern[:len(pattern)-len(name)]+strings.TrimPrefix(name, needless))
		}
	}
	return list
}

func (v value) pattern() string {
	return or(v.parsed("a valid pattern", func(text string) (string, error) {
		if strings.Contains(text, ", ") && !strings.Contains(text, "{") {
			return "", fmt.Errorf("%q would be one pattern: for several, put [ ] around them; for a real comma, write [,]", text)
		}
		return text, glob.Check(text)
	}), "")
}

func selectRepos(push *fields) []string {
	repos, filter := push.r.project.Repos, push.get("repos")
	if len(repos) == 0 {
		push.fail(`there is no repo to watch: declare one under repos, such as "app: {url: .}"`)
		return nil
	}
	before := len(push.r.mistakes)
	var patterns glob.List
	for _, item := range filter.filledList() {
		pattern := item.pattern()
		if name := strings.TrimPrefix(pattern, "!"); name != "" && !strings.ContainsAny(name, "*?[{") {
			item.declared("repo", name, repos)
		}
		patterns = append(patterns, pattern)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(repos)), func(name string) bool { return !patterns.Match(name) })
	if len(names) == 0 && len(push.r.mistakes) == before {
		filter.fail("matches none of the repos of this file")
	}
	return names
}
