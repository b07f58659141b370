package gitrepo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
)

func TestFilesAreListedAgainstTheFirstParentWhateverTheConfiguration(t *testing.T) {
	origin := gittest.New(t)
	origin.Date = time.Date(2026, 8, 5, 12, 0, 0, 0, time.UTC)
	root := origin.Commit("root\n\nbody é\n", "a", "old")
	origin.Git("checkout", "-b", "side")
	side := origin.Commit("side", "é")
	origin.Git("checkout", "main")
	origin.Git("mv", "old", "new")
	renamed := origin.Commit("rename", "a")
	origin.Git("merge", "--no-ff", "--message=merge", "side")
	merge := origin.Git("rev-parse", "HEAD")
	empty := origin.Commit("")

	ran := filepath.Join(t.TempDir(), "ran")
	for key, value := range map[string]string{
		"i18n.logOutputEncoding": "ISO-8859-1", "diff.renames": "true", "color.ui": "always", "log.showRoot": "false",
		"log.diffMerges": "combined", "core.abbrev": "5", "core.fsmonitor": "touch " + ran, "diff.external": "touch " + ran,
	} {
		origin.Git("config", key, value)
	}
	origin.Git("replace", side, root)
	t.Setenv("GIT_DIR", ".")
	t.Setenv("GIT_OBJECT_DIRECTORY", t.TempDir())

	commit := func(id, message string, parents, added, modified, removed []string) gitrepo.Commit {
		return gitrepo.Commit{
			ID: id, Parents: parents, Author: job.Author{Name: "Test Author", Email: "author@example.com"},
			Date: origin.Date, Message: message, Added: added, Modified: modified, Removed: removed,
		}
	}
	none := []string{}
	want := []gitrepo.Commit{
		commit(root, "root\n\nbody é", none, []string{"a", "old"}, none, none),
		commit(side, "side", []string{root}, []string{"é"}, none, none),
		commit(empty, "", []string{merge}, none, none, none),
		commit(renamed, "rename", []string{root}, []string{"new"}, []string{"a"}, []string{"old"}),
		commit(merge, "merge", []string{renamed, side}, []string{"é"}, none, none),
	}
	got := collect(t, open(origin.Dir).Commits(t.Context(), []string{root, side, empty, renamed, merge}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the repo's configuration ran a program")
	}
}

func TestHostileTextIsOnlyText(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	id := strings.Repeat("a", 40)
	message := id + "\n\nA\n$(exit 1) %H \x1b[2J\r\n--all"
	paths := []string{"\nA", " lead", "\"quoted\"", "$(x);`y`", "--output=x", ":(glob)*", "A", id, "tab\there"}
	tip := origin.Commit(message, paths...)
	branches := []string{"refs/heads/$(x);y", "refs/heads/--all", "refs/heads/HEAD", "refs/heads/é\u00a0\u0085x"}
	for _, branch := range branches {
		origin.Git("update-ref", branch, tip)
	}
	for _, repo := range []*gitrepo.Repo{open(origin.Dir), mirrorOf(t, origin.Serve("").URL, "")} {
		if diff := cmp.Diff(append([]string{"refs/heads/main"}, branches...), must.Get(repo.Sync(t.Context())).Branches()); diff != "" {
			t.Error(diff)
		}
		got := collect(t, repo.Commits(t.Context(), []string{tip, tip}))[1]
		if diff := cmp.Diff(paths, got.Added); diff != "" || got.Message != message {
			t.Errorf("message %q, paths: %s", got.Message, diff)
		}
		if diff := cmp.Diff(paths, collect(t, repo.ChangedPaths(t.Context(), "", tip))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestHugeCommitsAreBounded(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, "--bare")
	const files = 12_000
	var script strings.Builder
	fmt.Fprintf(&script, "blob\nmark :1\ndata 0\ncommit refs/heads/main\ncommitter A <a@example.com> 999999999999 +0000\ndata %d\n%s\n",
		1<<20, strings.Repeat("m", 1<<20))
	for i := range files {
		fmt.Fprintf(&script, "M 100644 :1 %d/%0200d\n", i/100, i)
	}
	origin.Feed(strings.NewReader(script.String()), "fast-import", "--quiet")
	repo, tip := open(origin.Dir), origin.Git("rev-parse", "main")

	got := collect(t, repo.Commits(t.Context(), []string{tip}))[0]
	if !got.Truncated || len(got.Message) != gitrepo.MaxMessageBytes || len(got.Added) == 0 || len(got.Added) >= files || got.Date.Year() != 9999 {
		t.Errorf("truncated %t, message %d, files %d, date %s", got.Truncated, len(got.Message), len(got.Added), got.Date)
	}
	if all := collect(t, repo.ChangedPaths(t.Context(), "", tip)); len(all) != files {
		t.Errorf("%d changed paths", len(all))
	}
}

func TestShallowEdgeDoesNotSeemToAddEveryFile(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	first, second := origin.Commit("one", "a"), origin.Commit("two", "b")
	got := collect(t, open(origin.Clone("--depth=1").Dir).Commits(t.Context(), []string{second}))[0]
	if !got.Shallow || len(got.Added) != 0 || !cmp.Equal(got.Parents, []string{first}) {
		t.Errorf("commit = %+v", got)
	}
	if edge := must.Get(open(origin.Clone("--depth=2").Dir).ShallowEdge(t.Context())); len(edge) != 0 {
		t.Errorf("a clone that reaches the root has the edge %v", edge)
	}
}

func TestAnUnknownCommitIsAnErrorNotAGap(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	tip := origin.Commit("one", "a")
	var last error
	for _, last = range open(origin.Dir).Commits(t.Context(), []string{tip, strings.Repeat("1", 40), tip}) { //nolint:revive // only the last error counts
	}
	if last == nil {
		t.Error("no error")
	}
}

func TestLeavingAWalkEarlyStopsGit(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, "--bare")
	tip := origin.Import("main", 3000)
	for node, err := range open(origin.Dir).Walk(t.Context(), []string{tip}, nil) {
		if err != nil || node.ID != tip {
			t.Errorf("first node = %+v, %v", node, err)
		}
		break
	}
}
