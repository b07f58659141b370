package backfill_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/glob"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/trigger/backfill"
)

type request = service.BackfillRequest

func day(text string) time.Time {
	date, _ := time.Parse(time.DateOnly, text)
	return date.Add(12 * time.Hour)
}

// sourcesFor is a project over one repo, on 20 August 2026.
func sourcesFor(dir string, taken ...string) backfill.Sources {
	project := &config.Project{Name: "p", Location: time.UTC, Repos: map[string]*config.Repo{"app": {}}, Hooks: map[string]*config.Hook{"manual": {}}}
	for name, push := range map[string]*config.Push{
		"all":     {Backfill: true},
		"docs":    {Backfill: true, Paths: glob.List{"docs/**"}},
		"topics":  {Backfill: true, Branches: glob.List{"topic"}},
		"deploy":  {PerPush: true},
		"release": {Backfill: true, Tags: glob.List{"v*"}},
	} {
		push.Repos = []string{"app"}
		project.Hooks[name] = &config.Hook{On: config.On{Push: push}}
	}
	return backfill.Sources{
		Project: project, Now: day("2026-08-20"),
		Repo: func(name string) (*gitrepo.Repo, error) {
			return gitrepo.New(gitrepo.Source{Name: name, URL: dir}), nil
		},
		Taken: func(_ context.Context, _, hook string, once []string) (map[string]bool, error) {
			found := map[string]bool{}
			for _, work := range once {
				found[work] = slices.Contains(taken, hook+" "+work)
			}
			return found, nil
		},
	}
}

// run returns the plan, and the jobs of each hook as "branch:subject".
func run(t testing.TB, sources backfill.Sources, asked request) (service.Plan, map[string]string) {
	t.Helper()
	prepared, err := backfill.Prepare(t.Context(), sources, asked)
	if err != nil {
		t.Fatal(err)
	}
	jobs := map[string]string{}
	for spec, err := range prepared.Specs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		jobs[spec.Hook] = strings.TrimSpace(jobs[spec.Hook] + " " + spec.Origin.Push.Branch + ":" + spec.Origin.Push.Commits[0].Message)
	}
	return prepared.Plan(), jobs
}

func history(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	commit := func(date, message, path string) {
		repo.Date = day(date)
		repo.Commit(message, path)
	}
	commit("2026-08-05", "a", "docs/a")
	commit("2021-09-14", "old", "src/old")
	commit("2026-08-11", "b", "docs/b")
	commit("2026-08-14", "c", "src/c")
	repo.Git("checkout", "-b", "topic")
	commit("2026-08-16", "t", "docs/t")
	repo.Git("checkout", "main")
	commit("2026-08-19", "d", "src/d")
	return repo
}

func TestSelection(t *testing.T) {
	t.Parallel()
	sources, onlyAll := sourcesFor(history(t).Dir), []string{"all"}
	for name, c := range map[string]struct {
		request request
		want    map[string]string
		capped  int64
	}{
		"seven days, not the seventh": {request{}, map[string]string{"all": "main:c main:d"}, 0},
		"past a commit with an old date": {request{Since: "2026-08-01"},
			map[string]string{"all": "main:a main:b main:c main:d", "docs": "main:a main:b"}, 0},
		"until the end of a day":  {request{Since: "all", Until: "2026-08-11", Hooks: onlyAll}, map[string]string{"all": "main:a main:old main:b"}, 0},
		"a cap after the filters": {request{Since: "all", Max: new(1)}, map[string]string{"all": "main:d", "docs": "main:b"}, 4 + 1},
		"no cap":                  {request{Since: "all", Max: new(0), Hooks: onlyAll}, map[string]string{"all": "main:a main:old main:b main:c main:d"}, 0},
		"a branch, named twice": {request{Branches: []string{"topic", "refs/heads/topic"}},
			map[string]string{"all": "topic:c topic:t", "docs": "topic:t", "topics": "topic:c topic:t"}, 0},
		"all branches, each commit once": {request{AllBranches: true},
			map[string]string{"all": "main:c topic:t main:d", "docs": "topic:t", "topics": "topic:c topic:t"}, 0},
		"a deploy, when named": {request{Hooks: []string{"deploy"}}, map[string]string{"deploy": "main:c main:d"}, 0},
	} {
		plan, jobs := run(t, sources, c.request)
		if diff := cmp.Diff(c.want, jobs); diff != "" || plan.Capped != c.capped {
			t.Errorf("%s: capped %d, jobs: %s", name, plan.Capped, diff)
		}
	}
}

func TestPlanCountsSkipsUnlessForced(t *testing.T) {
	t.Parallel()
	repo := history(t)
	sources := sourcesFor(repo.Dir, "all app:"+repo.Git("rev-parse", "main"))
	plan, _ := run(t, sources, request{Since: "10d", Max: new(2)})
	got := []string{fmt.Sprint(plan.Commits, plan.PlanCounts)}
	for _, part := range plan.Parts {
		words := []string{fmt.Sprint(part.Hook, part.Branches, part.PlanCounts)}
		for _, commit := range part.Commits {
			words = append(words, fmt.Sprint(commit.Subject, "/", commit.Skipped))
		}
		got = append(got, strings.Join(words, " "))
	}
	want := []string{"3 {2 1 1}", "all[main] {1 1 1} c/false d/true", "docs[main] {1 0 0} b/false", "topics[] {0 0 0}"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if forced, _ := run(t, sources, request{Force: true}); forced.Jobs != 2 || forced.Skipped != 0 {
		t.Errorf("forced plan = %+v", forced.PlanCounts)
	}
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	sources := sourcesFor(history(t).Clone("--depth=2").Dir)
	_, err := backfill.Prepare(t.Context(), sources, request{})
	const start = "2026-08-14T12:00:01Z"
	if err == nil || !strings.Contains(err.Error(), "git fetch --unshallow") || !strings.Contains(err.Error(), start) {
		t.Errorf("err = %v", err)
	}
	if _, jobs := run(t, sources, request{Since: start}); jobs["all"] != "main:d" {
		t.Errorf("jobs = %v", jobs)
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	t.Parallel()
	sources := sourcesFor(history(t).Dir)
	for phrase, asked := range map[string]request{
		`did you mean "yesterday"`: {Since: "yesterdy"},
		"until: ":                  {Until: "03/04/2027"},
		"before it starts":         {Until: "2026-01-01"},
		"cannot be negative":       {Max: new(-1)},
		`did you mean "app"`:       {Repos: []string{"apq"}},
		`did you mean "docs"`:      {Hooks: []string{"doc"}},
		`did you mean "topic"`:     {Branches: []string{"main", "topik"}},
		`no branch "--all"`:        {Branches: []string{"--all"}},
		"not both":                 {Branches: []string{"main"}, AllBranches: true},
		"pushes do not start":      {Hooks: []string{"manual"}},
		"only tags start":          {Hooks: []string{"release"}},
	} {
		if _, err := backfill.Prepare(t.Context(), sources, asked); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%+v gave %v, want %q", asked, err, phrase)
		}
	}
	if _, err := backfill.Prepare(t.Context(), sourcesFor(gittest.New(t).Dir), request{}); err == nil || !strings.Contains(err.Error(), "no commits yet") {
		t.Errorf("an empty repo gave %v", err)
	}
}

// BenchmarkPlan reports planning time as a multiple of git log's on the same repo.
func BenchmarkPlan(b *testing.B) {
	repo := gittest.New(b, "--bare")
	repo.Date = day("2026-08-20")
	repo.Import("main", 100_000)
	for name, asked := range map[string]request{
		"all":       {Max: new(0), Hooks: []string{"all"}},
		"two hooks": {Max: new(0)},
		"newest 50": {Hooks: []string{"all"}},
		"50 docs":   {Hooks: []string{"docs"}},
	} {
		b.Run(name, func(b *testing.B) {
			start := time.Now()
			repo.Git("log", "--name-status", "--output=/dev/null")
			reference := time.Since(start)
			for b.Loop() {
				prepared, err := backfill.Prepare(b.Context(), sourcesFor(repo.Dir), asked)
				if err != nil {
					b.Fatal(err)
				}
				for _, err := range prepared.Specs(b.Context()) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/reference.Seconds(), "×git-log")
		})
	}
}
