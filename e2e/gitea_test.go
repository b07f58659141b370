package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/prereq"
)

func TestAPushToAPrivateGiteaRepoRunsTheHook(t *testing.T) {
	t.Parallel()
	forge := startGitea(t)
	forge.call("POST", "/user/repos", map[string]any{"name": "app", "private": true, "default_branch": "main"})
	url := forge.url + "/author/app.git"
	local := gittest.New(t)
	base := local.Commit("before the first sight", "a")
	local.Git("remote", "add", "origin", strings.Replace(url, "//", "//author:"+forge.token+"@", 1))
	local.Git("push", "origin", "main")

	if refusal := watchedProject(t, url, "").Start("backfill").Wait(1); !strings.Contains(refusal.Stderr, "set the repo's token") {
		t.Errorf("with no token: %s", refusal)
	}
	p := watchedProject(t, url, `"${GIT_TOKEN}"`)
	p.Env = []string{"GIT_TOKEN=" + forge.token}
	p.Run("push", "app")
	server := p.Serve()

	// Polling is off, so only a delivery that is accepted starts a job.
	for _, contentType := range []string{"json", "form"} {
		created := forge.call("POST", "/repos/author/app/hooks", map[string]any{
			"type": "gitea", "active": true, "events": []string{"push"},
			"config": map[string]string{"url": server.URL + "/webhooks/docs/app", "content_type": contentType, "secret": webhookSecret},
		})
		for i := range 7 { // more than a delivery lists
			local.Commit(fmt.Sprintf("%s é 100%% & %d", contentType, i), "a")
		}
		local.Git("push", "origin", "main")
		awaitPushed(t, p, local, base)
		forge.call("DELETE", fmt.Sprint("/repos/author/app/hooks/", created["id"]), nil)
	}
	newest := p.Run("jobs", "--json", "--limit", "1").JSON[[]job.Job]()[0]
	if tip := local.Git("rev-parse", "main"); newest.Trigger != job.TriggerPush || !strings.Contains(string(newest.Result), tip) {
		t.Errorf("the newest job = %+v, want the result %s", newest, tip)
	}
}

// gitea is a real server on loopback, with one user called author.
type gitea struct {
	url, token string
	t          *testing.T
}

const giteaSettings = `RUN_USER = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`

func startGitea(t *testing.T) *gitea {
	if _, err := exec.LookPath("gitea"); err != nil {
		prereq.Missing(t, "gitea is not on the PATH: install it, for example with `micromamba install -c conda-forge gitea`")
	}
	g := &gitea{t: t}
	port := g.freePort()
	g.url = fmt.Sprint("http://127.0.0.1:", port)
	command := g.install(port)
	for _, line := range []string{
		"migrate",
		"admin user create --username author --email author@example.com --random-password --must-change-password=false",
		"admin user generate-access-token --username author --scopes all --raw",
	} {
		output, err := command(line).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", line, err, output)
		}
		text := strings.TrimSpace(string(output))
		g.token = text[strings.LastIndexByte(text, '\n')+1:]
	}

	web := command("web")
	web.Stdout, web.Stderr = t.Output(), t.Output()
	g.check(web.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-web.Process.Pid, syscall.SIGKILL)
		_ = web.Wait()
	})
	harness.Eventually(t, "gitea answers", func() bool {
		reply, err := http.Get(g.url + "/api/healthz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return g
}

// install makes gitea's folder, and returns how to run it there. It will not
// run as root, so root hands the folder and the process to nobody.
func (g *gitea) install(port int) func(line string) *exec.Cmd {
	account, err := user.Current()
	process := &syscall.SysProcAttr{Setpgid: true}
	if os.Getuid() == 0 {
		account, err = user.Lookup("nobody")
	}
	g.check(err)
	dir, err := os.MkdirTemp("", "ecluse-gitea-") // the folders of t.TempDir are closed to other users
	g.check(err)
	g.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	settings := filepath.Join(dir, "app.ini")
	g.check(os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, account.Username, port), 0o600))
	if uid, _ := strconv.Atoi(account.Uid); uid != os.Getuid() {
		gid, _ := strconv.Atoi(account.Gid)
		process.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		g.check(os.Chown(dir, uid, gid))
		g.check(os.Chown(settings, uid, gid))
	}
	return func(line string) *exec.Cmd {
		command := exec.Command("gitea", append([]string{"--work-path", dir, "--config", settings}, strings.Fields(line)...)...)
		command.Dir, command.SysProcAttr = dir, process
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=" + account.Username}
		return command
	}
}

func (g *gitea) freePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.check(err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (g *gitea) call(method, path string, body any) (answer map[string]any) {
	g.t.Helper()
	sent, _ := json.Marshal(body)
	request, _ := http.NewRequest(method, g.url+"/api/v1"+path, bytes.NewReader(sent))
	request.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {"application/json"}}
	reply, err := http.DefaultClient.Do(request)
	g.check(err)
	defer reply.Body.Close()
	received, _ := io.ReadAll(reply.Body)
	if reply.StatusCode >= http.StatusMultipleChoices {
		g.t.Fatalf("%s %s: %s %s", method, path, reply.Status, received)
	}
	_ = json.Unmarshal(received, &answer) // a deletion has none
	return answer
}

func (g *gitea) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}
