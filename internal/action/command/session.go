package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// member is a process of a session.
type member struct {
	pid, group int
	// started is on the scale of processClock.
	started int64
	zombie  bool
}

// living lists a session's processes. That is the leader's group, and those
// that programs such as timeout make. Zombies are left out, since in a container
// with no init they stay for ever; those that fell to this process are reaped.
func living(session int) ([]member, error) {
	pids, err := processIDs()
	var members []member
	for _, pid := range pids {
		if sid, err := unix.Getsid(pid); err != nil || sid != session {
			continue
		}
		found, exists, err := inspect(pid)
		switch {
		case err != nil:
			return nil, err
		case exists && !found.zombie:
			members = append(members, found)
		case exists && pid != session:
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		}
	}
	return members, err
}

// signalSession signals each group once, and reports whether a process remains
// that it may signal. Signal 0 only looks.
func signalSession(session int, signal unix.Signal) (remains bool) {
	members, err := living(session)
	if err != nil { // Without a list of processes, the leader's group is all that is known.
		return unix.Kill(-session, signal) == nil
	}
	signalled := map[int]bool{}
	for _, m := range members {
		remains = remains || !errors.Is(unix.Kill(m.pid, 0), unix.EPERM)
		if !signalled[m.group] {
			signalled[m.group] = true
			_ = unix.Kill(-m.group, signal)
		}
	}
	return remains
}

// awaitSession repeats signal until the session has gone or ctx ends.
func awaitSession(ctx context.Context, session int, signal unix.Signal) (gone bool) {
	// A list can miss the child of a process that forks and exits meanwhile, so
	// it takes two empty ones in a row.
	for pause := time.Millisecond; signalSession(session, signal) || signalSession(session, 0); pause = min(2*pause, 2*tick) {
		if sleep(ctx, pause) != nil {
			return false
		}
	}
	return true
}

// stopSession sends TERM, then KILL after grace, and returns once the session
// has gone, with a remark for the log if there is cause.
func stopSession(session int, grace time.Duration) (remark string) {
	signalSession(session, unix.SIGTERM)
	signalSession(session, unix.SIGCONT) // A stopped process cannot act on TERM.
	patient, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if !awaitSession(patient, session, 0) {
		remark = fmt.Sprintf("the command was killed, because it still ran %s after TERM", grace)
		awaitSession(context.Background(), session, unix.SIGKILL)
	}
	if others, _ := living(session); len(others) > 0 {
		remark = fmt.Sprintf("process %d runs as another user, and could not be stopped", others[0].pid)
	}
	return remark
}

// stopLeftovers ends a session whose leader has exited.
func stopLeftovers(ctx context.Context, session int, grace time.Duration) (remark string) {
	patient, cancel := context.WithTimeout(ctx, linger)
	defer cancel()
	if awaitSession(patient, session, 0) {
		return ""
	}
	if remark = stopSession(session, grace); remark != "" {
		return "the command left processes behind; " + remark
	}
	return "the command left processes behind, which were stopped; use wait to let them finish, or setsid to keep them"
}
