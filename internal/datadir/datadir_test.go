package datadir_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
)

func open(t *testing.T, path string) datadir.Dir {
	t.Helper()
	dir, err := datadir.Open(path)
	must.Do(err)
	return dir
}

func TestFolderIsPrivateAndIgnoredByGit(t *testing.T) {
	repo := t.TempDir()
	must.Do(exec.Command("git", "init", "-q", repo).Run())
	path := datadir.Default(filepath.Join(repo, "ecluse.yaml"))
	must.Do(os.Mkdir(path, 0o755))
	_, err := open(t, path).AdminToken()
	must.Do(err)

	if info, _ := os.Stat(path); info.Mode().Perm() != 0o700 {
		t.Errorf("mode = %v", info.Mode())
	}
	if status, err := exec.Command("git", "-C", repo, "status", "--porcelain").Output(); err != nil || len(status) > 0 {
		t.Errorf("git status = %q, %v", status, err)
	}
	if got := datadir.Default(repo); got != path {
		t.Errorf("the default for a folder = %s, want %s", got, path)
	}
	if _, err := datadir.Open(repo); problem.KindOf(err) != problem.Invalid {
		t.Errorf("opening the repository itself: %v", err)
	}
}

func TestRootLeavesNothingInAnotherUsersFolder(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can enter another user's folder")
	}
	path := t.TempDir()
	must.Do(os.Chown(path, 54321, 54321))
	if _, err := datadir.Open(path); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), "sudo -u '#54321'") {
		t.Errorf("Open: %v", err)
	}
	must.Equal(t, "files left", len(must.Get(os.ReadDir(path))), 0)
}

func TestAdminTokenLastsAndSurvivesAnEditor(t *testing.T) {
	dir := open(t, t.TempDir())
	first, err := dir.AdminToken()
	must.Do(err)
	for _, saved := range []string{first, first + "\r\n\r\n", "\ufeff" + first + "\n"} {
		must.Do(os.WriteFile(dir.Join(datadir.AdminTokenFile), []byte(saved), 0o600))
		if got, err := dir.AdminToken(); got != first {
			t.Errorf("from %q: %q, %v", saved, got, err)
		}
	}
	must.Do(os.WriteFile(dir.Join(datadir.AdminTokenFile), nil, 0o600))
	if _, err := dir.AdminToken(); problem.KindOf(err) != problem.Invalid {
		t.Errorf("from an empty file: %v", err)
	}
}

func TestOneServerAtATime(t *testing.T) {
	dir := open(t, t.TempDir())
	claim, err := dir.Claim()
	must.Do(err)
	must.Do(claim.Advertise("http://127.0.0.1:7420", "secret"))
	if server, found, err := datadir.Lookup(string(dir)); !found || server.Token != "secret" {
		t.Errorf("Lookup = %+v, %v, %v", server, found, err)
	}
	if _, err := dir.Claim(); problem.KindOf(err) != problem.Conflict || !strings.Contains(err.Error(), "127.0.0.1:7420") {
		t.Errorf("a second claim: %v", err)
	}

	leftByAKill, err := os.ReadFile(dir.Join("server.json"))
	must.Do(err)
	claim.Release()
	must.Do(os.WriteFile(dir.Join("server.json"), leftByAKill, 0o600))
	next, err := dir.Claim()
	must.Do(err)
	defer next.Release()
	if server, found, err := datadir.Lookup(string(dir)); found || err != nil {
		t.Errorf("Lookup of a stale address = %+v, %v", server, err)
	}
}

func TestLocalTokenFollowsTheGivenOne(t *testing.T) {
	dir := open(t, t.TempDir())
	local := func(dir datadir.Dir, given string) string {
		token, err := dir.LocalToken(given)
		must.Do(err)
		return token
	}
	first := local(dir, "one")
	if local(dir, "one") != first || local(dir, "two") == first || local(open(t, t.TempDir()), "one") == first {
		t.Error("a local token must depend on its folder and its given token, and on nothing else")
	}
}
