package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/retry"
)

// exitError is git's own account of a failure.
type exitError struct {
	code int
	text string
}

func (e *exitError) Error() string { return e.text }

// answeredNo reports whether git exited with 1, which its queries use for "no".
func answeredNo(err error) bool {
	exit, found := errors.AsType[*exitError](err)
	return found && exit.code == 1
}

// failure words an error from starting git or waiting for it.
func (c *command) failure(ctx context.Context, err error, stderr string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	exited, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		return c.repo.problem(problem.Unavailable, "cannot run git: %w; install git 2.%d or later", err, oldestMinor)
	}
	exit := &exitError{code: exited.ExitCode(), text: stderr}
	if stderr == "" {
		exit.text = exited.Error()
	}
	if exit.code != 1 && tooOld(ctx) {
		return c.repo.problem(problem.Unavailable, "this git is too old; install git 2.%d or later", oldestMinor)
	}
	if c.remote != nil {
		exit.text = c.remote.mask(exit.text)
		return c.unreachable("%s (git: %w)", c.remote.advice(exit.text), exit)
	}
	return c.repo.problem(problem.Unavailable, "git %s failed: %w", c.args[0], exit)
}

func (c *command) silence() error {
	return c.unreachable("its server was silent for %s; check the url and the network", c.patience)
}

// unreachable is transient, so that a job which has to fetch is tried again.
func (c *command) unreachable(format string, args ...any) error {
	return retry.Transient(c.repo.problem(problem.Unavailable, format, args...))
}

const oldestMinor = 31

func tooOld(ctx context.Context) bool {
	version, _ := exec.CommandContext(ctx, "git", "version").Output()
	var major, minor int
	_, err := fmt.Sscanf(string(version), "git version %d.%d", &major, &minor)
	return err == nil && (major < 2 || major == 2 && minor < oldestMinor)
}

// stderrTail keeps the end of git's stderr, and notices when it goes quiet.
type stderrTail struct {
	tail     []byte
	patience time.Duration
	timer    *time.Timer
}

const stderrBytes = 4 << 10

func watchStderr(patience time.Duration, onSilence func()) *stderrTail {
	stderr := &stderrTail{patience: patience}
	if patience > 0 {
		stderr.timer = time.AfterFunc(patience, onSilence)
	}
	return stderr
}

func (s *stderrTail) Write(p []byte) (int, error) {
	if s.timer != nil {
		s.timer.Reset(s.patience)
	}
	s.tail = append(s.tail, p...)
	s.tail = s.tail[max(0, len(s.tail)-stderrBytes):]
	return len(p), nil
}

func (s *stderrTail) close() {
	if s.timer != nil {
		s.timer.Stop()
	}
}

// summary puts git's last few complaints on one printable line, without its
// progress figures and its list of refs.
func (s *stderrTail) summary() string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(s.tail), "?"), unicode.IsControl)
	if len(s.tail) == stderrBytes && len(lines) > 1 {
		lines = lines[1:] // cut short, perhaps within a secret
	}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.Contains(line, "% (") || hasAnyPrefix(line, " ", "hint:", "From ", "Please make sure", "and the repository")
	})
	lines = lines[max(0, len(lines)-3):]
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.TrimPrefix(line, "fatal: "), ". ")
	}
	return strings.Join(lines, "; ")
}
