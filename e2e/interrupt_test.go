package e2e

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

// submitLong starts three long jobs, one at a time, and returns while the first runs.
func submitLong(t *testing.T, serve bool, flags ...string) (*harness.Project, *harness.Process) {
	p := harness.New(t, longJobConfig)
	p.Write("wait.sh", waitScript)
	if serve {
		p.Serve()
	}
	submit := p.Start(append([]string{"submit", "long", inputs(p, "long", 3), "--lines"}, flags...)...)
	submit.Await("1 running")
	return p, submit
}

// advised runs the command that a result advises under a label.
func advised(t *testing.T, p *harness.Project, result harness.Result, label string) harness.Result {
	t.Helper()
	advice := regexp.MustCompile(label + ` +ecluse (.*)`).FindStringSubmatch(result.Stderr)
	if advice == nil {
		t.Fatalf("no advice to %s from %s", label, result)
	}
	return p.Run(strings.Fields(advice[1])...)
}

func TestCtrlCLetsAJobFinishAndResumeDoesTheRest(t *testing.T) {
	t.Parallel()
	p, submit := submitLong(t, false, "--data", "elsewhere")
	submit.Signal(os.Interrupt)
	submit.Await("Press Ctrl-C again")
	p.Write("release", "")
	interrupted := submit.Wait(1)
	if !strings.Contains(interrupted.Stdout, "1 succeeded, 2 queued") {
		t.Error(interrupted)
	}

	if resumed := advised(t, p, interrupted, "Resume"); !strings.Contains(resumed.Stdout, "3 succeeded") || len(p.Lines("started")) != 3 {
		t.Errorf("started %q: %s", p.Lines("started"), resumed)
	}
}

func TestASecondCtrlCStopsTheJobAndLeavesItQueued(t *testing.T) {
	t.Parallel()
	p, submit := submitLong(t, false, "--json")
	submit.Signal(os.Interrupt)
	submit.Await("Press Ctrl-C again")
	submit.Signal(os.Interrupt)
	interrupted := submit.Wait(1)
	if batch := interrupted.JSON[job.Batch](); batch.Queued != 3 {
		t.Errorf("batch = %+v", batch)
	}

	advised(t, p, interrupted, "Cancel")
	if cancelled := jobsOf(p, "--state", "cancelled"); len(cancelled) != 3 || len(p.Lines("started")) != 1 {
		t.Errorf("started %q; cancelled %+v", p.Lines("started"), cancelled)
	}
}

func TestCtrlCLeavesAServersWorkRunning(t *testing.T) {
	t.Parallel()
	p, submit := submitLong(t, true)
	submit.Signal(os.Interrupt)
	interrupted := submit.Wait(1)
	p.Write("release", "")

	if watched := advised(t, p, interrupted, "Follow"); !strings.Contains(watched.Stdout, "3 succeeded") || len(p.Lines("started")) != 3 {
		t.Errorf("started %q: %s", p.Lines("started"), watched)
	}
}

func TestServeWaitsForAJobUntilASecondSignal(t *testing.T) {
	t.Parallel()
	p := harness.New(t, longJobConfig)
	p.Write("wait.sh", waitScript)
	server := p.Serve()
	detach(p, "long", 1)
	p.AwaitLines("ticks", 1)

	server.Signal(syscall.SIGTERM)
	server.Await("stopping")
	p.AwaitLines("ticks", len(p.Lines("ticks"))+5)
	server.Stop()

	if j := jobsOf(p)[0]; j.State != job.Queued {
		t.Errorf("job = %+v", j)
	}
}
