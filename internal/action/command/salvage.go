package command

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/secret"
)

// A report is read only at each tick, so a process that is killed may not have
// stored its commands' last checkpoints. Sweep sets their reports aside, for the
// next attempt or the follow-up to read.
const (
	salvageSuffix = ".report"
	salvageLife   = 7 * 24 * time.Hour
)

// attemptName is how the ledger and a salvaged report name an attempt.
func attemptName(id job.ID, number int) string { return fmt.Sprintf("%s.%d", id, number) }

// salvageReports moves the reports of entries from a dead process's home to the folder above.
func salvageReports(home string, entries []entry) {
	for _, e := range entries {
		path := (&workspace{dir: scratchDir(home, e.mark)}).reportPath()
		if info, err := os.Lstat(path); err == nil && info.Size() > 0 {
			_ = os.Rename(path, filepath.Join(filepath.Dir(home), filepath.Base(e.attempt)+salvageSuffix)) // The stored checkpoint will do.
		}
	}
}

// expireReport removes a salvaged report that nothing came for.
func expireReport(dir string, file os.DirEntry) {
	if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), salvageSuffix) && time.Since(info.ModTime()) > salvageLife {
		_ = os.Remove(filepath.Join(dir, file.Name()))
	}
}

// salvagedEvent returns attempt's event, with the checkpoints that a crash kept from the store.
func (w *Warden) salvagedEvent(attempt job.Attempt, masker secret.Masker) job.Event {
	event := attempt.Event()
	if event.Attempt > 1 {
		path := w.salvagePath(event.Job, event.Attempt-1)
		if state := masker.JSON(lastCheckpoint(path)); state != nil {
			event.Checkpoint = state
			if attempt.Checkpoint(state) == nil {
				_ = os.Remove(path)
			}
		}
	}
	if event.Cause != nil && event.Cause.Job != nil {
		cause := *event.Cause.Job
		if cause.Checkpoint = masker.JSON(lastCheckpoint(w.salvagePath(cause.ID, cause.Attempts))); cause.Checkpoint != nil {
			event.Cause = &job.Cause{Job: &cause}
		}
	}
	return event
}

func (w *Warden) salvagePath(id job.ID, number int) string {
	return filepath.Join(w.dir, attemptName(id, number)+salvageSuffix)
}

func lastCheckpoint(path string) json.RawMessage {
	r := report{path: path, attempt: deafAttempt{}}
	_ = r.read() // What could be read is all there is.
	r.endLine()
	return r.checkpoint
}

// deafAttempt ignores what applying a report's lines tells it.
type deafAttempt struct{ job.Attempt }

func (deafAttempt) Log() io.Writer       { return io.Discard }
func (deafAttempt) Count(string, int64)  {}
func (deafAttempt) Spent(int64)          {}
func (deafAttempt) Spawn(job.Spec) error { return nil }
