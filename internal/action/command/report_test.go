package command

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/internal/must"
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

// A report says the same wherever a read falls, and nothing in it is out of bounds.
func FuzzAReportIsTheSameHoweverItArrives(f *testing.F) {
	f.Add([]byte("\uFEFF"+`{"progress": 140, "Step": 1}`+"\r\n\n"+`{"count": {"a": 2}, "cost": "1e3"}`), uint(9))
	f.Add([]byte(`{"spawn": {"hook": "h", "input": [1]}, "retry_after": "30s"}`+"\n"+`{"checkpoint": {"page": "\xff"}}`), uint(70))
	path := filepath.Join(f.TempDir(), "report")
	f.Fuzz(func(t *testing.T, content []byte, cut uint) {
		read := func(prefixes ...[]byte) (jobtest.Record, *time.Duration) {
			attempt := jobtest.New(job.Event{})
			r := &report{path: path, attempt: attempt}
			for _, prefix := range prefixes {
				must.Do(os.WriteFile(path, prefix, 0o600))
				must.Do(r.read())
			}
			_ = r.finish() // The log has it too.
			return attempt.Record(), r.retryAfter
		}
		whole, wait := read(content)
		if pieces, again := read(content[:cut%uint(len(content)+1)], content); !reflect.DeepEqual(pieces, whole) || !reflect.DeepEqual(again, wait) {
			t.Errorf("in pieces %+v, whole %+v", pieces, whole)
		}
		if whole.Progress.Percent < 0 || whole.Progress.Percent > 100 || whole.Cost < 0 || wait != nil && *wait < 0 {
			t.Errorf("out of bounds: %+v, with a wait of %v", whole, wait)
		}
		for _, checkpoint := range whole.Checkpoints {
			if !json.Valid([]byte(checkpoint)) || !utf8.ValidString(checkpoint) {
				t.Errorf("the checkpoint %q is not JSON", checkpoint)
			}
		}
	})
}
