package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/model/modeltest"
	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/prereq"
)

// reader follows one page in a scratch repository, as a person at a shell would.
type reader struct {
	*harness.Project
	t *testing.T
	// standIns pairs each host or path that the manual names with a local one.
	standIns []string
	server   *harness.Process
	address  string
}

func newReader(t *testing.T, p page) *reader {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			prereq.Missing(t, program+" is not installed")
		}
	}
	r := &reader{Project: harness.In(t, t.TempDir()), t: t, address: "127.0.0.1:0"}
	r.Repo(".", 2)
	r.Git("branch", "release/2")
	r.Repo("src/app", 2)
	r.Write("files/a.txt", "A file to upload.")
	r.Write(".shell", "")
	r.standInForProviders()
	if strings.Contains(p.text(), "@db.example.com") {
		r.standInForPostgres()
	}

	// A page starts with the project file that lies beside it, or else with a starter that has been used.
	switch _, err := os.Stat(filepath.Join(p.dir(), "ecluse.yaml")); {
	case err == nil:
		r.Write("ecluse.yaml", page(filepath.Join(p.dir(), "ecluse.yaml")).text())
	case strings.Contains(p.text(), "```sh") && !strings.Contains(p.text(), "\nhooks:"):
		r.Run("init")
		r.Run("run", "describe")
	}
	return r
}

func (r *reader) standInForProviders() {
	model := modeltest.New(r.t, modeltest.Options{Chat: func(modeltest.Conversation) modeltest.Reply {
		return modeltest.Reply{Text: "All is well."}
	}})
	anyAPI := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	r.t.Cleanup(anyAPI.Close)
	r.standIns = []string{
		"go run ./cmd/ecluse", "ecluse",
		"https://git.example.com/acme/app.git", "file://" + r.Dir,
		"https://api.openai.com/v1", model.URL,
		"sk-...", modeltest.Key,
		"https://", anyAPI.URL + "/", // Any other host becomes a path, so that nothing leaves the machine.
		"/etc/ecluse", r.Dir, "/srv/ecluse", r.Dir, "/backups", r.Dir,
		"/var/lib/ecluse", r.Path(".ecluse"),
	}
	r.Env = []string{"OPENAI_API_KEY=" + modeltest.Key, "SLACK_WEBHOOK_URL=" + anyAPI.URL}
	for _, name := range []string{"API_KEY", "GIT_TOKEN", "SMTP_PASSWORD", "WEBHOOK_SECRET"} {
		r.Env = append(r.Env, name+"=a-made-up-secret")
	}
}

func (r *reader) standInForPostgres() {
	server := pgtest.New(r.t, "fsync=off")
	for _, name := range []string{"ecluse", "restored"} {
		if err := server.Exec("CREATE DATABASE " + name); err != nil {
			r.t.Fatal(err)
		}
	}
	account, _, _ := strings.Cut(server.URL, "/postgres?")
	r.standIns = append(r.standIns, "postgres://ecluse:PASSWORD@db.example.com", account)
}

func (r *reader) localise(text string) string {
	return strings.NewReplacer(append(r.standIns, "127.0.0.1:7420", r.address)...).Replace(text)
}

// save makes text the project file, with a script that succeeds for each one that it names.
func (r *reader) save(text string) {
	r.t.Helper()
	r.Write("ecluse.yaml", r.localise(text))
	for _, script := range regexp.MustCompile(`\./[\w/-]+\.sh`).FindAllString(text, -1) {
		r.Write(script, "#!/bin/sh\necho done\n")
	}
	r.Run("check")
}

// enter runs a command with the folder and variables that earlier ones have left.
// A server is left running, as if in another terminal, until the next is started.
func (r *reader) enter(command string) {
	r.t.Helper()
	const resume = `set -a; . ~/.shell; cd "$PWD"; `
	command = r.localise(command)
	if !strings.HasPrefix(command, "ecluse serve") {
		r.Shell(resume + command + " || exit; export -p >~/.shell").Wait(0)
		return
	}
	r.stopServer()
	r.server = r.Shell(resume + "exec " + strings.TrimSuffix(command, "&") + " --listen 127.0.0.1:0 --stop-timeout 1ms")
	r.t.Cleanup(r.stopServer) // A kill would leave hooks that write to the folder while it is removed.
	r.server.Await(" data=")  // This follows the address, in the line that the server logs once it is ready.
	r.address = regexp.MustCompile(`url=http://(\S+) data=`).FindStringSubmatch(r.server.Output().Stderr)[1]
}

func (r *reader) stopServer() {
	if server := r.server; server != nil {
		r.server = nil
		server.Signal(syscall.SIGTERM)
		server.Wait(0)
	}
}
