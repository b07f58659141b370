package plan_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

func TestSinglePicksTheRefThatAUserWouldExpect(t *testing.T) {
	t.Parallel()
	w := watch(t)
	w.Git("branch", "earlier")
	w.Git("tag", "v1")
	w.Git("checkout", "-b", "topic")
	w.Commit("a", "a")
	w.Git("checkout", "--detach")
	loose := w.Commit("loose", "a")
	w.Git("checkout", "main")
	for _, c := range []struct {
		hook           plan.Hook
		revision, want string
	}{
		{docs, "", "docs main [base]"},
		{plan.Hook{Name: "plain"}, "topic~", "plain main [base]"},
		{all, "earlier", "all earlier [base]"},
		{onMain, "topic^0", "onMain topic [a]"},
		{all, "v1", "all main [base]"},
		{releases, "v1", "releases v1 [base]"},
		{all, loose, "all  [loose]"},
	} {
		spec, err := plan.Single(t.Context(), w.repo, c.hook, c.revision)
		if err != nil || outline([]job.Spec{spec})[0] != c.want {
			t.Errorf("%q gave %+v, %v, want %s", c.revision, spec.Origin.Push, err, c.want)
		}
	}
}

func TestUncovered(t *testing.T) {
	t.Parallel()
	w := watch(t)
	base, since := w.Git("rev-parse", "HEAD"), w.Date
	a, b, tip := w.Commit("a"), w.Commit("b"), w.Commit("c")
	for name, c := range map[string]struct {
		coverage plan.Coverage
		before   string
		want     []string
	}{
		"a first run":          {plan.Coverage{Since: since}, base, []string{" main [a b]", " main [c]"}},
		"a later run":          {plan.Coverage{Covered: a, Since: since.Add(time.Hour)}, a, []string{" main [b c]"}},
		"a covered tip":        {plan.Coverage{Branch: "main", Covered: tip}, "", nil},
		"a vanished commit":    {plan.Coverage{Covered: strings.Repeat("1", len(b)), Since: since}, base, []string{" main [a b]", " main [c]"}},
		"a run from the start": {plan.Coverage{}, strings.Repeat("0", len(b)), []string{" main [base a]", " main [b c]"}},
	} {
		backlog, err := plan.Uncovered(t.Context(), w.repo, c.coverage)
		if err != nil || backlog.Tip != tip {
			t.Fatalf("%s: %+v, %v", name, backlog, err)
		}
		var specs []job.Spec
		for push, err := range backlog.Chunks(t.Context(), 2) {
			if err != nil || push.Before != c.before || push.After != push.Commits[len(push.Commits)-1].ID {
				t.Fatalf("%s: %+v, %v", name, push, err)
			}
			c.before, specs = push.After, append(specs, job.Spec{Origin: job.Origin{Push: push}})
		}
		if diff := cmp.Diff(c.want, outline(specs)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
