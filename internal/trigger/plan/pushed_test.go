package plan_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/glob"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// watched is a repo with the refs that were last seen in it.
type watched struct {
	*gittest.Repo
	t    *testing.T
	repo *gitrepo.Repo
	seen map[string]plan.Sighting
}

// watch starts from one commit on main, already seen.
func watch(t *testing.T) *watched {
	t.Helper()
	origin := gittest.New(t)
	origin.Date = time.Date(2026, 8, 1, 0, 0, 0, 0, time.UTC)
	origin.Commit("base", "base")
	w := &watched{Repo: origin, t: t, repo: gitrepo.New(gitrepo.Source{Name: "app", URL: origin.Dir})}
	w.look()
	origin.Date = origin.Date.Add(time.Hour)
	return w
}

func (w *watched) refs() gitrepo.Refs {
	w.t.Helper()
	refs, err := w.repo.Sync(w.t.Context())
	if err != nil {
		w.t.Fatal(err)
	}
	return refs
}

func (w *watched) look(hooks ...plan.Hook) []job.Spec {
	w.t.Helper()
	refs := w.refs()
	specs := collect(w.t, plan.Pushed(w.t.Context(), w.repo, hooks, w.seen, refs))
	w.seen = map[string]plan.Sighting{}
	for ref, id := range refs.IDs {
		w.seen[ref] = plan.Sighting{ID: id, Since: w.Date.Add(time.Minute)}
	}
	return specs
}

func collect(t testing.TB, specs plan.Specs) (all []job.Spec) {
	t.Helper()
	for spec, err := range specs {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, spec)
	}
	return all
}

// outline writes a job as "hook ref [subjects]", with a "!" when it was forced.
func outline(specs []job.Spec) (lines []string) {
	for _, spec := range specs {
		push := spec.Origin.Push
		var subjects []string
		for _, commit := range push.Commits {
			subjects = append(subjects, commit.Message)
		}
		line := fmt.Sprint(spec.Hook, " ", push.Branch, push.Tag, " ", subjects)
		if push.Forced {
			line += "!"
		}
		lines = append(lines, line)
	}
	return lines
}

func hook(name string, push config.Push) plan.Hook { return plan.Hook{Name: name, Push: &push} }

var (
	all      = hook("all", config.Push{})
	onMain   = hook("onMain", config.Push{Branches: glob.List{"main"}})
	docs     = hook("docs", config.Push{Paths: glob.List{"docs/**", "!docs/draft*"}})
	deploy   = hook("deploy", config.Push{PerPush: true})
	publish  = hook("publish", config.Push{PerPush: true, Paths: glob.List{"docs/**"}})
	releases = hook("releases", config.Push{Tags: glob.List{"v*"}, Paths: glob.List{"never"}})
)

func TestWhatAPushBrings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		push  func(w *watched)
		hooks []plan.Hook
		want  []string
	}{
		"nothing": {func(*watched) {}, []plan.Hook{all, deploy}, nil},
		"commits, parents first": {func(w *watched) {
			w.Commit("a", "docs/a")
			w.Date = w.Date.AddDate(-5, 0, 0)
			w.Commit("b", "docs/draft")
		}, []plan.Hook{all, docs, deploy, releases}, []string{"all main [a]", "docs main [a]", "all main [b]", "deploy main [a b]"}},
		"a deleted branch": {func(w *watched) {
			w.Import("topic", 2)
			w.look()
			w.Git("branch", "-D", "topic")
		}, []plan.Hook{all, deploy}, nil},
		"a new branch with one commit on top of 1,000": {func(w *watched) {
			w.Import("main", 1000)
			w.look()
			w.Git("branch", "topic")
			w.Import("topic", 1)
		}, []plan.Hook{all, onMain, hook("topics", config.Push{Branches: glob.List{"topic"}}), deploy, publish},
			[]string{"all topic [commit 1]", "topics topic [commit 1]", "deploy topic [commit 1]"}},
		"a new branch with no commit": {func(w *watched) { w.Git("branch", "topic") }, []plan.Hook{all, deploy, publish}, []string{"deploy topic []"}},
		"a renamed branch":            {func(w *watched) { w.Git("branch", "-m", "trunk") }, []plan.Hook{all}, nil},
		"a merge of a branch that was seen": {func(w *watched) {
			w.Git("checkout", "-b", "topic")
			w.Commit("a", "docs/a")
			w.look()
			w.Git("checkout", "main")
			w.Git("merge", "--no-ff", "--message=merge", "topic")
		}, []plan.Hook{all, onMain, deploy}, []string{"all main [merge]", "onMain main [a]", "onMain main [merge]", "deploy main [a merge]"}},
		"a forced push": {func(w *watched) {
			w.Commit("a", "docs/a")
			w.look()
			w.Git("reset", "--hard", "HEAD~")
			w.Commit("b", "b")
		}, []plan.Hook{all, docs, publish}, []string{"all main [b]!", "publish main [b]!"}},
		"a move backwards": {func(w *watched) {
			w.Commit("a", "a")
			w.look()
			w.Git("reset", "--hard", "HEAD~")
		}, []plan.Hook{all, deploy, publish}, []string{"deploy main []!"}},
		"a forced push whose old tip has been pruned": {func(w *watched) {
			w.Commit("a", "a")
			w.look()
			w.Git("reset", "--hard", "HEAD~")
			w.Git("reflog", "expire", "--expire=now", "--all")
			w.Git("gc", "--prune=now")
			w.Date = w.Date.Add(time.Hour)
			w.Commit("b", "b")
			w.Commit("c", "c")
		}, []plan.Hook{all, publish}, []string{"all main [b]!", "all main [c]!", "publish main [b c]!"}},
		"several refs at once": {func(w *watched) {
			w.Commit("a", "a")
			w.Git("branch", "copy")
			w.Git("checkout", "-b", "ahead")
			w.Commit("b", "docs/b")
			w.Git("tag", "--annotate", "--message=v1", "v1")
			w.Git("checkout", "main")
		}, []plan.Hook{all, publish, releases}, []string{"all main [a]", "all ahead [b]", "publish ahead [a b]", "releases v1 [b]"}},
		"tags that are moved, deleted, unwatched or not of a commit": {func(w *watched) {
			w.Git("tag", "v1")
			w.Git("tag", "v2")
			w.Commit("a", "a")
			w.look()
			w.Git("tag", "--force", "v1")
			w.Git("tag", "--delete", "v2")
			w.Git("tag", "other")
			w.Git("tag", "v-blob", "HEAD:a")
		}, []plan.Hook{all, deploy, releases}, []string{"releases v1 [a]!"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := watch(t)
			c.push(w)
			if diff := cmp.Diff(c.want, outline(w.look(c.hooks...))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestANewMirrorRecoversTheTipThatAForcedPushDropped(t *testing.T) {
	t.Parallel()
	w := watch(t)
	w.Commit("kept", "a")
	w.Commit("dropped", "a")
	w.look()
	w.Git("reset", "--hard", "HEAD~")
	w.Commit("backdated", "a")
	w.Commit("new", "a")
	w.repo = gitrepo.New(gitrepo.Source{Name: "app", URL: w.Serve("").URL, Mirror: filepath.Join(t.TempDir(), "m.git")})
	if diff := cmp.Diff([]string{"all main [backdated]!", "all main [new]!"}, outline(w.look(all))); diff != "" {
		t.Error(diff)
	}
}

func TestAPushABackfillAndATestRunGiveTheSameEvent(t *testing.T) {
	t.Parallel()
	w := watch(t)
	base := w.Git("rev-parse", "HEAD")
	first, tip := w.Commit("first\n\nbody", "a"), w.Commit("second", "a")
	ordered := hook("ordered", config.Push{Ordered: true})
	pushed := w.look(ordered)

	want := job.Spec{
		Hook: "ordered", Title: first[:7] + " first", Once: "app:" + first, Chain: `app:"refs/heads/main"`,
		Origin: job.Origin{Push: &job.Push{
			Repo: "app", Ref: "refs/heads/main", Branch: "main", Before: base, After: first, Tip: tip,
			Commits: []job.Commit{{
				ID: first, Parents: []string{base}, Author: job.Author{Name: "Test Author", Email: "author@example.com"},
				Date: w.Date, Message: "first\n\nbody", Added: []string{"a"}, Modified: []string{}, Removed: []string{},
			}},
		}},
	}
	if diff := cmp.Diff(want, pushed[0]); diff != "" {
		t.Error(diff)
	}
	recent, err := plan.Recent(t.Context(), w.repo, []plan.Hook{ordered}, plan.Scope{Refs: w.refs(), Branches: []string{"refs/heads/main"}, Max: 2})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(pushed, collect(t, recent[0].Specs(t.Context()))); diff != "" {
		t.Error(diff)
	}
	single, err := plan.Single(t.Context(), w.repo, ordered, "HEAD~")
	want.Once, want.Chain = "", ""
	if diff := cmp.Diff(want, single); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestTwoThousandBranchesAtOnce(t *testing.T) {
	t.Parallel()
	w := watch(t)
	var script strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&script, "commit refs/heads/b%04d\ncommitter A <a@example.com> 1 +0000\ndata 5\nb%04d\nfrom refs/heads/main^0\n", i, i)
	}
	w.Feed(strings.NewReader(script.String()), "fast-import", "--quiet")
	specs := w.look(all)
	if len(specs) != 2000 || slices.ContainsFunc(specs, func(s job.Spec) bool { return s.Origin.Push.Branch != s.Origin.Push.Commits[0].Message }) {
		t.Errorf("%d jobs, or one on the wrong branch", len(specs))
	}
}

func TestEventsAreBoundedAndFiltersStillSeeEveryFile(t *testing.T) {
	t.Parallel()
	w := watch(t)
	w.Import("main", plan.MaxPushCommits+1)
	push := w.look(deploy)[0].Origin.Push
	if len(push.Commits) != plan.MaxPushCommits || !push.Truncated || push.Commits[plan.MaxPushCommits-1].ID != push.After {
		t.Errorf("%d commits, truncated %t", len(push.Commits), push.Truncated)
	}

	// JSON spends six bytes on each "<".
	var script strings.Builder
	script.WriteString("blob\nmark :1\ndata 0\nreset refs/heads/main\nfrom refs/heads/main^0\n")
	for commit := range 2 {
		script.WriteString("commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n")
		for i := range 1200 {
			fmt.Fprintf(&script, "M 100644 :1 a%d/%s/%d\n", commit, strings.Repeat("<", 2000), i)
		}
		fmt.Fprintf(&script, "M 100644 :1 docs/%d\n", commit)
	}
	w.Feed(strings.NewReader(script.String()), "fast-import", "--quiet")
	specs := w.look(docs, deploy)
	if len(specs) != 3 {
		t.Fatalf("%d jobs", len(specs))
	}
	for _, spec := range specs {
		origin, _ := json.Marshal(spec.Origin)
		if push := spec.Origin.Push; len(origin) > job.MaxOriginBytes || !push.Truncated || len(push.Commits) != 1 {
			t.Errorf("%s: %d bytes, %d commits, truncated %t", spec.Hook, len(origin), len(push.Commits), push.Truncated)
		}
	}
}

func TestTitlesAndChainsAreShortPlainText(t *testing.T) {
	t.Parallel()
	w := watch(t)
	tip := w.Commit("\x1b[2J\r"+strings.Repeat("é", 500), "a")
	w.Git("reset", "--hard", "HEAD~")
	w.Write(".git/packed-refs", tip+" refs/heads/\xff$(x)\n")
	spec := w.look(hook("ordered", config.Push{Ordered: true}))[0]
	if !utf8.ValidString(spec.Chain+spec.Title) || strings.ContainsAny(spec.Title, "\x1b\r") || utf8.RuneCountInString(spec.Title) > 110 {
		t.Errorf("title %q, chain %q", spec.Title, spec.Chain)
	}
}
