package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ecluse/ecluse/retry"
)

// pipeBytes always fit in an empty pipe.
const pipeBytes = 4096

// program is what to start.
type program struct {
	dir       string
	argv      []string
	variables environment
	stdin     []byte
}

// start runs p as the leader of a new session, and so of a new process group.
// With no terminal, a prompt for a password fails at once and does not hang.
//
// It uses bare descriptors, because os/exec's goroutines and poller calls for
// three pipes cost a short command more than all the rest of its job.
func start(p program, space *workspace) (*process, error) {
	path, err := p.find()
	if err != nil {
		return nil, err
	}
	var pipes [3][2]int
	for i := range pipes {
		if err := pipe(&pipes[i]); err != nil {
			for _, made := range pipes[:i] {
				closeAll(made[0], made[1])
			}
			return nil, fmt.Errorf("make a pipe: %w", err)
		}
	}
	stdin, stdout, stderr := pipes[0], pipes[1], pipes[2]
	child := &process{streams: [2]int{stdout[0], stderr[0]}, stopFeeding: feed(stdin[1], p.stdin)}
	child.pid, err = space.launch(func() (int, error) {
		return syscall.ForkExec(path, p.argv, &syscall.ProcAttr{
			Dir: p.dir, Env: p.variables, Sys: &syscall.SysProcAttr{Setsid: true},
			Files: []uintptr{uintptr(stdin[0]), uintptr(stdout[1]), uintptr(stderr[1])},
		})
	})
	closeAll(stdin[0], stdout[1], stderr[1])
	if err != nil {
		child.close()
		return nil, p.explain(path, err)
	}
	return child, nil
}

// feed writes data to a pipe and closes it, without waiting for a reader.
func feed(fd int, data []byte) (stop func()) {
	if len(data) <= pipeBytes {
		_, _ = unix.Write(fd, data) // The pipe is empty, and its other end open.
		closeAll(fd)
		return func() {}
	}
	_ = unix.SetNonblock(fd, true) // So that Close interrupts Write.
	file := os.NewFile(uintptr(fd), "stdin")
	go func() {
		_, _ = file.Write(data) // A hook need not read its event.
		_ = file.Close()
	}()
	return func() { _ = file.Close() }
}

func closeAll(fds ...int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}

// find looks in the hook's own PATH, which exec.LookPath cannot.
func (p program) find() (string, error) {
	name := p.argv[0]
	if strings.Contains(name, "/") {
		return p.resolve(name), nil
	}
	for _, dir := range filepath.SplitList(p.variables.get("PATH")) {
		path := p.resolve(filepath.Join(dir, name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path, nil
		}
	}
	return "", notRunnable("command not found: %s; install it, or give its path, such as ./%[1]s", name)
}

func (p program) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

func (p program) explain(path string, err error) error {
	name := p.argv[0]
	switch {
	case errors.Is(err, errLedger):
		return err
	case errors.Is(err, syscall.ENOENT):
		if _, missing := os.Stat(p.dir); missing != nil {
			return notRunnable("the project's folder %s has gone", p.dir)
		}
		if _, missing := os.Stat(path); missing != nil {
			return notRunnable("command not found: %s; paths are relative to %s", name, p.dir)
		}
		return notRunnable("the interpreter of %s was not found; check its #! line, and that its lines do not end in CRLF", name)
	case errors.Is(err, syscall.EACCES):
		return notRunnable("%s may not be run; try chmod +x %[1]s", name)
	case errors.Is(err, syscall.ENOEXEC):
		return notRunnable("%s is not a program; a script needs a first line such as #!/bin/sh", name)
	case errors.Is(err, syscall.E2BIG), errors.Is(err, syscall.EINVAL):
		return notRunnable("the arguments or variables of %s are too long, or hold a NUL", name)
	default:
		return fmt.Errorf("start %s: %w", name, err)
	}
}

func notRunnable(format string, args ...any) error {
	return &retry.Error{Verdict: retry.VerdictPermanent, Kind: "not runnable", Err: fmt.Errorf(format, args...)}
}

// startError takes a failure with no verdict yet for a passing want of
// processes, descriptors or disk.
func startError(err error) error {
	if _, judged := errors.AsType[*retry.Error](err); judged {
		return err
	}
	return &retry.Error{Verdict: retry.VerdictTransient, Kind: "start", Err: err}
}
