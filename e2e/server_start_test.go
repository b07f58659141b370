package e2e

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

func TestServerKeepsItsTokenOutOfItsOutput(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig)
	server := p.Serve()
	written := p.Lines(".ecluse/admin-token")[0]
	api := remoteAt(t, server.URL, written)
	api.succeeds(api.submit(withText("echo", "")))
	if output := server.Stop().String(); strings.Contains(output, written) || !strings.Contains(output, server.URL+"/#token=") {
		t.Errorf("want a link without the token from %s", output)
	}
}

func TestServerNeverWritesATokenFromTheEnvironment(t *testing.T) {
	t.Parallel()
	const given = "a-token-from-the-environment"
	p := harness.New(t, serverConfig)
	p.Env = []string{"ECLUSE_TOKEN=" + given}
	server := p.Serve()
	api := remoteAt(t, server.URL, given)
	id := api.submit(withText("echo", ""))

	p.Env = nil
	p.Run("token")
	p.Run("show", id.String())
	data := os.DirFS(p.Path(".ecluse"))
	api.check(fs.WalkDir(data, ".", func(path string, _ fs.DirEntry, err error) error {
		if content, _ := fs.ReadFile(data, path); strings.Contains(string(content), given) || path == datadir.AdminTokenFile {
			t.Errorf("%s holds an admin token", path)
		}
		return err
	}))
}

func TestServerSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig)
	server := p.Serve()
	for _, row := range []struct {
		flags []string
		code  int
		says  string
	}{
		{[]string{"--listen", "127.0.0.1:0"}, 1, "already runs on"},
		{[]string{"--data", "other", "--listen", strings.TrimPrefix(server.URL, "http://")}, 1, "another program listens"},
		{[]string{"--data", "other", "--listen", "7420"}, 2, "a host and a port"},
	} {
		if result := p.Start(append([]string{"serve"}, row.flags...)...).Wait(row.code); !strings.Contains(result.Stderr, row.says) {
			t.Errorf("want %q from %s", row.says, result)
		}
	}
	server.Kill()
	if stale, found, err := datadir.Lookup(p.Path(".ecluse")); found || err != nil {
		t.Errorf("a killed server left %+v, %v", stale, err)
	}
}

func TestServerStopsGracefully(t *testing.T) {
	t.Parallel()
	p := harness.New(t, strings.Replace(serverConfig, "concurrency: 8", "concurrency: 1", 1))
	server := p.Serve()
	api := remoteAt(t, server.URL, server.Token)
	running, queued := api.submit(withText("hold", "release")), api.submit(withText("hold", "release"))
	p.AwaitLines("started", 1)
	follower := p.Start("logs", "-f", running.String())
	follower.Await("begun")

	server.Signal(syscall.SIGTERM)
	harness.Eventually(t, "calls are refused", func() bool {
		_, err := api.Job(api.ctx, running)
		return problem.KindOf(err) == problem.Unavailable && strings.Contains(err.Error(), "stopping")
	})
	p.Write("release", "")
	server.Wait(0)
	if started := len(p.Lines("started")); started != 1 {
		t.Errorf("%d jobs started, want the first alone", started)
	}

	server.Restart()
	if first, second := api.succeeds(running), api.succeeds(queued); first.Attempts != 1 || second.Attempts != 1 {
		t.Errorf("after the restart: %+v, %+v", first, second)
	}
	if result := follower.Wait(0); result.Stdout != "begun\ndone\n" {
		t.Errorf("following across the restart: %s", result)
	}
}

func TestServerHandsBackWhatDoesNotFinishInTime(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig+"    retry: {attempts: 2}\n")
	server := p.Serve("--stop-timeout", "50ms")
	api := remoteAt(t, server.URL, server.Token)
	id := api.submit(withText("hold", "release"))
	// More stops than attempts: being handed back uses none up.
	for stops := 1; stops <= 3; stops++ {
		p.AwaitLines("started", stops)
		server.Stop()
		if stored := p.Run("show", "--json", id.String()).JSON[service.Detail](); stored.State != job.Queued {
			t.Fatalf("after stop %d: %+v", stops, stored)
		}
		server.Restart()
	}
	p.Write("release", "")
	api.succeeds(id)
}
