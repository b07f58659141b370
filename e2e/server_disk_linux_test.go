package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

func TestServerOnAFullDisk(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig)
	data := p.Path(".ecluse")
	if err := os.Mkdir(data, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := unix.Mount("tmpfs", data, "tmpfs", 0, "size=16m,mode=0700"); err != nil {
		t.Skipf("mounting a small disk takes root: %v", err)
	}
	t.Cleanup(func() { _ = unix.Unmount(data, unix.MNT_DETACH) })
	checkWithoutRoom(t, p,
		func() error {
			_ = os.WriteFile(data+"/filler", make([]byte, 16<<20), 0o600) // It fails once the disk is full.
			return nil
		},
		func() error { return os.Remove(data + "/filler") })
}

// A limit on the size of files fails writes too, and needs no privilege.
func TestServerThatMayNotWrite(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig)
	limit := func(bytes uint64) error {
		server, _, err := datadir.Lookup(p.Path(".ecluse"))
		if err != nil {
			return err
		}
		return unix.Prlimit(server.PID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil)
	}
	checkWithoutRoom(t, p, func() error { return limit(0) }, func() error { return limit(unix.RLIM_INFINITY) })
}

func checkWithoutRoom(t *testing.T, p *harness.Project, fill, free func() error) {
	server := p.Serve()
	api := remoteAt(t, server.URL, server.Token)
	held := api.submit(withText("hold", "release"))
	p.AwaitLines("started", 1)

	api.check(fill())
	acknowledged := []job.ID{held}
	for refusals := 0; refusals < 3; {
		submitted, err := api.Submit(api.ctx, withText("echo", strings.Repeat("x", 10<<10)))
		switch {
		case err == nil:
			acknowledged = append(acknowledged, submitted.ID)
		case problem.KindOf(err) == problem.Unavailable && !server.Exited():
			refusals++
		default:
			t.Fatalf("want a refusal, got %v from %s", err, server.Output())
		}
	}
	if _, err := api.Job(api.ctx, held); err != nil {
		t.Errorf("reading with no room: %v", err)
	}
	p.Write("release", "")
	harness.Eventually(t, "the server says that it is unwell", func() bool {
		status, _ := fetchPage(t, server, "/healthz")
		return status == http.StatusServiceUnavailable
	})

	api.check(free())
	for _, id := range acknowledged {
		api.succeeds(id)
	}
	if ended := api.succeeds(held); ended.Attempts != 1 || string(ended.Result) != `"done"` {
		t.Errorf("the job that ran meanwhile: %+v", ended)
	}
	api.succeeds(api.submit(withText("echo", "")))
	if stored := len(api.allJobs()); stored != len(acknowledged)+1 {
		t.Errorf("%d jobs are stored, and %d were acknowledged", stored, len(acknowledged)+1)
	}
	if status, body := fetchPage(t, server, "/healthz"); status != http.StatusOK {
		t.Errorf("/healthz, with room again: %s", body)
	}
}
