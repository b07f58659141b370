package gitrepo_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/retry"
)

const token = "s3cret-t0ken"

func mirrorOf(t *testing.T, url, token string) *gitrepo.Repo {
	return gitrepo.New(gitrepo.Source{Name: "app", URL: url, Token: token, Mirror: filepath.Join(t.TempDir(), "repos", "app.git")})
}

func TestMirrorFollowsItsServerAndKeepsDroppedCommits(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, "--initial-branch=trunk")
	base := origin.Commit("base", "a")
	dropped := origin.Commit("dropped", "a")
	origin.Git("branch", "topic")
	repo := mirrorOf(t, origin.Serve(token).URL, token+"\n")
	must.Get(repo.Sync(t.Context()))

	origin.Git("reset", "--hard", base)
	origin.Git("branch", "-D", "topic")
	origin.Git("branch", "topic/nested")
	origin.Git("tag", "--annotate", "--message=v1", "v1")
	var refs gitrepo.Refs
	for i := range 13 { // enough fetches for packs to be merged
		origin.Commit(fmt.Sprint("new ", i), "a")
		refs = must.Get(repo.Sync(t.Context()))
	}
	want := map[string]string{"refs/heads/trunk": origin.Git("rev-parse", "HEAD"), "refs/heads/topic/nested": base, "refs/tags/v1": base}
	if diff := cmp.Diff(want, refs.IDs); diff != "" || refs.Default != "refs/heads/trunk" {
		t.Errorf("default %s, refs: %s", refs.Default, diff)
	}
	origin.Git("reflog", "expire", "--expire=now", "--all")
	origin.Git("gc", "--prune=now")
	if err := repo.Checkout(t.Context(), dropped, t.TempDir()); err != nil {
		t.Errorf("the dropped commit is gone: %v", err)
	}
	if got := must.Get(repo.Resolve(t.Context(), "HEAD")); got != want["refs/heads/trunk"] {
		t.Errorf("the mirror's HEAD is %s", got)
	}
}

func TestTokenStaysOutOfArgumentsFilesAndErrors(t *testing.T) {
	origin := gittest.New(t)
	origin.Commit("one", "a")
	server := origin.Serve(token)

	home := t.TempDir()
	spy := fmt.Sprintf("#!/bin/sh\necho \"$@\" >> %s/arguments\nexec %s \"$@\"\n", home, must.Get(exec.LookPath("git")))
	err := errors.Join(os.WriteFile(filepath.Join(home, "git"), []byte(spy), 0o700),
		os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[credential]\nhelper = store\n"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))

	inURL := func(secret string) string { return strings.Replace(server.URL, "//", "//user:"+secret+"@", 1) }
	for _, repo := range []*gitrepo.Repo{mirrorOf(t, server.URL, token), mirrorOf(t, inURL(token), "")} {
		must.Get(repo.Sync(t.Context()))
		if written := fmt.Sprint(contents(t, repo.Dir()), contents(t, home)); strings.Contains(written, token) || !strings.Contains(written, "ls-remote") {
			t.Errorf("the token was written down, or git was not watched:\n%v", contents(t, home))
		}
	}
	for _, repo := range []*gitrepo.Repo{mirrorOf(t, server.URL, "wr0ng"), mirrorOf(t, inURL("wr0ng"), "")} {
		_, err := repo.Sync(t.Context())
		wantProblem(t, err, problem.Unavailable, "refused the token")
		if strings.Contains(err.Error(), "wr0ng") {
			t.Errorf("the error holds the token: %v", err)
		}
	}
	_, err = mirrorOf(t, server.URL, "").Sync(t.Context())
	wantProblem(t, err, problem.Unavailable, "set the repo's token")
}

func TestUsersSSHCommandIsUsed(t *testing.T) {
	origin := gittest.New(t)
	tip := origin.Commit("one", "a")
	home := t.TempDir()
	// This ssh ignores the host, and runs the remote command here.
	config := "[core]\nsshCommand = \"f() { sh -c \\\"$2\\\"; }; f\"\n[ssh]\nvariant = simple\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	if refs := must.Get(mirrorOf(t, "git@127.0.0.1:"+origin.Dir, "").Sync(t.Context())); refs.Tip(refs.Default) != tip {
		t.Errorf("refs = %+v", refs)
	}
}

func TestMirrorSurvivesRivalsAndLeftovers(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Commit("one", "a")
	repo := mirrorOf(t, origin.Serve("").URL, "")
	for _, leftovers := range [][]string{
		{".draft/config.lock"},
		{"/refs/heads/main.lock", "/packed-refs.lock", "/shallow.lock", "/objects/pack/tmp_pack_x"},
	} {
		for _, name := range leftovers {
			path := repo.Dir() + name
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		tip := origin.Commit("more", "a")
		var rivals sync.WaitGroup
		for range 4 {
			rivals.Go(func() {
				if refs, err := repo.Sync(t.Context()); err != nil || refs.Tip(refs.Default) != tip {
					t.Errorf("refs = %+v, %v", refs, err)
				}
			})
		}
		rivals.Wait()
		for _, name := range leftovers {
			if _, err := os.Stat(repo.Dir() + name); err == nil {
				t.Errorf("%s is still there", name)
			}
		}
	}
}

func TestChangedURL(t *testing.T) {
	t.Parallel()
	mirror := filepath.Join(t.TempDir(), "app.git")
	for i, format := range []string{"sha1", "sha1", "sha256"} {
		branch := fmt.Sprint("branch", i)
		origin := gittest.New(t, "--object-format="+format, "--initial-branch="+branch)
		want := map[string]string{"refs/heads/" + branch: origin.Commit(branch, "a")}
		refs := must.Get(gitrepo.New(gitrepo.Source{Name: "app", URL: origin.Serve("").URL, Mirror: mirror}).Sync(t.Context()))
		if diff := cmp.Diff(want, refs.IDs); diff != "" {
			t.Error(diff)
		}
	}
}

func TestNeedFetchesOnANodeWithNoMirror(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Commit("base", "a")
	dropped := origin.Commit("dropped", "a")
	origin.Git("reset", "--hard", "HEAD~")
	server := origin.Serve("")
	repo := mirrorOf(t, server.URL, "")
	server.Down.Store(true)
	if err := repo.Need(t.Context(), dropped); err == nil || retry.Judge(err).Verdict != retry.VerdictTransient {
		t.Errorf("with the server down: %v, want a transient error", err)
	}
	server.Down.Store(false)
	if err := repo.Checkout(t.Context(), dropped, t.TempDir()); err != nil {
		t.Error(err)
	}
	wantProblem(t, repo.Need(t.Context(), strings.Repeat("1", 40)), problem.NotFound, "no longer in the repository")
	wantProblem(t, repo.Need(t.Context(), "--all"), problem.Invalid, "not a whole commit id")
}

func TestCancelStopsACallToAServerThatHangs(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		cancel()
		<-request.Context().Done() // only once git's helper has gone too
	}))
	defer server.Close()
	if _, err := mirrorOf(t, server.URL, "").Sync(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}
