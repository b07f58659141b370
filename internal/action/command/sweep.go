package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// execTime is ample for a process in mid-exec to show its environment.
const execTime = 50 * time.Millisecond

// Sweep kills the commands of every dead process that used the same folder,
// waits until they have gone, and removes their scratch folders and checkouts.
// Call it before retrying a dead process's attempts. It leaves live processes
// alone, and fails only if some command may still be running.
func (w *Warden) Sweep(ctx context.Context) error {
	shared, err := os.Open(w.dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock(shared)
	// Sweeps take turns, or one would mistake another for a live owner.
	for err = flock(shared, unix.LOCK_EX|unix.LOCK_NB); err != nil; err = flock(shared, unix.LOCK_EX|unix.LOCK_NB) {
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return fmt.Errorf("lock %s: %w", w.dir, err)
		}
		if err := sleep(ctx, tick/10); err != nil {
			return err
		}
	}
	homes, err := shared.ReadDir(-1)
	for _, home := range homes {
		if home.IsDir() && len(home.Name()) == ownerLength {
			err = errors.Join(err, sweepHome(ctx, filepath.Join(w.dir, home.Name())))
		} else {
			expireReport(w.dir, home)
		}
	}
	return err
}

func sweepHome(ctx context.Context, home string) error {
	file, err := os.Open(filepath.Join(home, ledgerName))
	if errors.Is(err, os.ErrNotExist) {
		_ = removeTree(home) // Its owner died while moving in or out.
		return nil
	} else if err != nil {
		return err
	}
	defer unlock(file)
	if err := flock(file, unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	entries, err := (&ledger{file}).entries()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.session == 0 }) {
		if err := sleep(ctx, execTime); err != nil {
			return err
		}
	}
	sessions, err := sessionsOf(entries)
	if err != nil {
		return fmt.Errorf("look for the commands of a dead process: %w", err)
	}
	for _, session := range sessions {
		if !awaitSession(ctx, session, unix.SIGKILL) {
			return fmt.Errorf("process group %d of a dead process has not gone yet: %w", session, ctx.Err())
		}
	}
	salvageReports(home, entries)
	_ = removeTree(home) // What stays is tried again by the next sweep.
	return nil
}

// sessionsOf finds the sessions that are provably those of entries. A pid alone
// is no proof, since it may have been reused: a session must hold a process that
// carries a mark, or one that started while the pid was known to be the leader's.
func sessionsOf(entries []entry) ([]int, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	seen, marks := map[int]int64{}, map[string]bool{}
	for _, e := range entries {
		seen[e.session], marks[e.mark] = e.seen, true
	}
	pids, err := processIDs()
	if err != nil {
		return nil, err
	}
	own, _ := unix.Getsid(0)
	var sessions []int
	for _, pid := range pids {
		session, err := unix.Getsid(pid)
		if err != nil || session <= 1 || session == own || slices.Contains(sessions, session) {
			continue
		}
		proven := marks[markOf(pid)]
		if limit, listed := seen[session]; listed && !proven {
			found, exists, err := inspect(pid)
			if err != nil {
				return nil, err
			}
			proven = exists && found.started <= limit
		}
		if proven {
			sessions = append(sessions, session)
		}
	}
	return sessions, nil
}

func markOf(pid int) string {
	for variable := range bytes.SplitSeq(environmentOf(pid), []byte{0}) {
		if mark, found := bytes.CutPrefix(variable, []byte(markVariable+"=")); found {
			return string(mark)
		}
	}
	return ""
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
