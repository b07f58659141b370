package secret

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/ecluse/ecluse/internal/job"
)

// Attempt masks everything that is given to attempt. Each write to its log is
// masked by itself, so output that comes in pieces needs a [Stream] as well.
func (m Masker) Attempt(attempt job.Attempt) job.Attempt {
	if len(m.forms) == 0 {
		return attempt
	}
	return &maskedAttempt{attempt, m}
}

type maskedAttempt struct {
	job.Attempt
	masker Masker
}

func (a *maskedAttempt) Log() io.Writer { return maskedLog{a} }

type maskedLog struct{ of *maskedAttempt }

func (l maskedLog) Write(p []byte) (int, error) {
	_, err := io.WriteString(l.of.Attempt.Log(), l.of.masker.Text(string(p)))
	return len(p), err
}

func (a *maskedAttempt) Progress(progress job.Progress) {
	progress.Step, progress.Message = a.masker.Text(progress.Step), a.masker.Text(progress.Message)
	a.Attempt.Progress(progress)
}

func (a *maskedAttempt) Count(name string, n int64) { a.Attempt.Count(a.masker.Text(name), n) }

func (a *maskedAttempt) Checkpoint(state json.RawMessage) error {
	return a.Attempt.Checkpoint(a.maskJSON("the checkpoint", state))
}

func (a *maskedAttempt) Spawn(spec job.Spec) error {
	spec.Input, spec.Key = a.maskJSON("a spawned job's input", spec.Input), a.masker.Text(spec.Key)
	return a.Attempt.Spawn(spec)
}

func (a *maskedAttempt) maskJSON(what string, document json.RawMessage) json.RawMessage {
	masked := a.masker.JSON(document)
	if !bytes.Equal(masked, document) {
		a.noteChange(what)
	}
	return masked
}

func (a *maskedAttempt) SaveArtifact(name string, content io.Reader) error {
	reader := a.masker.Reader(content)
	err := a.Attempt.SaveArtifact(a.masker.Text(name), reader)
	if reader.stream.changed {
		a.noteChange(fmt.Sprintf("the artifact %q", name))
	}
	return err
}

// noteChange explains data that no longer is what the hook wrote.
func (a *maskedAttempt) noteChange(what string) {
	job.Note(a, "a value from the environment was masked in %s", what)
}
