package command

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/job"
)

func TestReportSteersTheJob(t *testing.T) {
	got := newRig(t).mustRun(`exec >>"$ECLUSE_REPORT"
		printf '\357\273\277{"progress": 40.5, "step": "embed"}\r\n\n'
		printf '%s\n' '{"message": "s3cr\"et\/value", "count": {"vectors": 120}}' 'oops' '{"progres": 1, "cost": "1830"}' \
			'{"spawn": {"hook": "upload", "input": {"n": 9007199254740993}}}' '{"count": {"vectors": 3}}'
		head -c 3000000 /dev/zero; echo
		printf '{"checkpoint": {"page": 2}}'`)
	if got.Progress != (job.Progress{Percent: 40, Step: "embed", Message: "***"}) || got.Counts["vectors"] != 123 || got.Cost != 1830 ||
		len(got.Spawns) != 1 || string(got.Spawns[0].Input) != `{"n": 9007199254740993}` ||
		strings.Join(got.Checkpoints, "") != `{"page": 2}` {
		t.Errorf("got %+v", got)
	}
	for _, want := range []string{"line 4: it is not a JSON object", `line 5: "progres" is not`, "line 8: it is longer"} {
		if !strings.Contains(got.Log, want) {
			t.Errorf("the log lacks %q:\n%s", want, got.Log)
		}
	}
}

func TestReportIsFollowedLiveEvenIfRewritten(t *testing.T) {
	r := newRig(t)
	attempt, _, stop := r.begin(`mkfifo go; echo '{"progress": 1}' >"$ECLUSE_REPORT"; read -r _ <go
		trap 'echo "{\"checkpoint\": 7}" >>"$ECLUSE_REPORT"; exit' TERM
		echo '{"progress": 2, "step": "longer"}' >"$ECLUSE_REPORT"; while :; do sleep 0.02; done`)
	eventually(t, "the first line is seen", func() bool { return attempt.Record().Progress.Percent == 1 })
	r.mustRun(`echo >go`)
	eventually(t, "the second line is seen", func() bool { return attempt.Record().Progress.Percent == 2 })
	if got := stop(); !errors.Is(got.err, context.Canceled) || strings.Join(got.Checkpoints, "") != "7" {
		t.Errorf("got %+v", got)
	}
}

func TestReportThatLosesWorkFailsTheAttempt(t *testing.T) {
	r := newRig(t)
	for script, want := range map[string]string{
		`echo '{"spawn": {"hok": "x"}}' >>"$ECLUSE_REPORT"`: "line 1: cannot spawn",
		`rm "$ECLUSE_REPORT"; mkfifo "$ECLUSE_REPORT"`:      "not a regular file",
	} {
		if err := r.run(script).err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestBadLinesDoNotFloodTheLog(t *testing.T) {
	got := newRig(t).mustRun(`yes | head -n 5000 >>"$ECLUSE_REPORT"`)
	if lines := strings.Count(got.Log, "\n"); lines != maxComplaints+1 {
		t.Errorf("the log has %d lines", lines)
	}
}
