package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a command that has started. It is killed when the test ends.
type Process struct {
	command        *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
	t              testing.TB
}

// Result is what a command has printed and, once it has ended, its exit code.
type Result struct {
	Stdout, Stderr string
	// Code is -1 for a command that still runs, or was killed.
	Code int
	args []string
	t    testing.TB
}

// Start runs ecluse in the background, with nothing on its stdin.
func (p *Project) Start(args ...string) *Process {
	p.t.Helper()
	return p.start(binary, args...)
}

// Shell is Start for a bash script, in which a pipe fails if any part of it does.
func (p *Project) Shell(script string) *Process {
	p.t.Helper()
	return p.start("bash", "-o", "pipefail", "-c", script)
}

func (p *Project) start(program string, args ...string) *Process {
	p.t.Helper()
	process := &Process{command: exec.Command(program, args...), exited: make(chan struct{}), t: p.t}
	process.command.Dir, process.command.Env = p.Dir, append(Environment(p.Dir), p.Env...)
	process.command.Stdout, process.command.Stderr = &process.stdout, &process.stderr
	process.command.WaitDelay = time.Second // a killed command's children may still hold its pipes
	must(p.t, process.command.Start())
	go func() {
		_ = process.command.Wait() // the exit code says it all
		close(process.exited)
	}()
	p.t.Cleanup(process.Kill)
	return process
}

// Run runs ecluse to its end, and fails the test unless it exits with 0.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return p.Start(args...).Wait(0)
}

// Wait waits for the end, and fails the test unless the exit code is code.
func (p *Process) Wait(code int) Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("still running: %s", p.Output())
	}
	result := p.Output()
	if result.Code != code {
		p.t.Fatalf("want exit code %d from %s", code, result)
	}
	return result
}

// Output returns what has been printed so far.
func (p *Process) Output() Result {
	code := -1
	if p.Exited() {
		code = p.command.ProcessState.ExitCode()
	}
	return Result{p.stdout.String(), p.stderr.String(), code, p.command.Args, p.t}
}

// Await waits until text has been printed on either stream.
func (p *Process) Await(text string) {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("%q is printed", text), func() bool {
		p.t.Helper()
		result := p.Output()
		printed := strings.Contains(result.Stdout+result.Stderr, text)
		if !printed && result.Code >= 0 {
			p.t.Fatalf("%q was never printed by %s", text, result)
		}
		return printed
	})
}

// Exited reports whether the command has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// PeakMemory is the most bytes that an ended command, or one of its children, had resident.
func (p *Process) PeakMemory() int64 {
	peak := p.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

// PID is the process id of the command.
func (p *Process) PID() int { return p.command.Process.Pid }

// Signal signals the command alone, not its children.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.command.Process.Signal(signal))
}

// Kill is kill -9. It returns once the command has gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.exited
}

func (r Result) String() string {
	return fmt.Sprintf("%s (exit code %d)\n-- stdout --\n%s-- stderr --\n%s", strings.Join(r.args, " "), r.Code, r.Stdout, r.Stderr)
}

// JSON decodes a command's stdout.
func (r Result) JSON[T any]() (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), &value); err != nil {
		r.t.Fatalf("%v, from %s", err, r)
	}
	return value
}

// transcript is a buffer that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
