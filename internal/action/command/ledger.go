package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	ledgerName = "ledger"
	// lineBytes divides a page, so that a line is written whole or not at all.
	lineBytes = 128
	// markVariable carries an attempt's mark to everything that it starts.
	markVariable = "ECLUSE_MARK"
)

var errLedger = errors.New("record the command in the ledger")

// ledger lists one process's running commands, in lines of a fixed width that
// the watchdog's shell can read. Line 0 is the scope of its pids. The owner
// holds a lock on it for life. It is never synced: what it lists dies with the machine.
type ledger struct{ file *os.File }

// entry is a command that is running, or about to.
type entry struct {
	// session is the leader's pid, or 0 before the fork.
	session int
	mark    string
	// seen is a processClock time at which the pid was still the leader's.
	seen int64
	// attempt is its attemptName.
	attempt string
}

func createLedger(dir string) (*ledger, error) {
	file, err := os.OpenFile(filepath.Join(dir, ledgerName), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	l := &ledger{file}
	if err := errors.Join(flock(file, unix.LOCK_EX), l.writeLine(0, "scope "+pidScope())); err != nil {
		_ = file.Close()
		return nil, err
	}
	return l, nil
}

func (l *ledger) write(line int, e entry) error {
	return l.writeLine(line, fmt.Sprintf("%d %s %d %s", e.session, e.mark, e.seen, e.attempt))
}

func (l *ledger) erase(line int) error { return l.writeLine(line, "") }

func (l *ledger) writeLine(line int, text string) error {
	padded := fmt.Appendf(make([]byte, 0, lineBytes), "%-*s\n", lineBytes-1, text)
	if _, err := l.file.WriteAt(padded, int64(line)*lineBytes); err != nil {
		return fmt.Errorf("%w: %w", errLedger, err)
	}
	return nil
}

// entries reads a ledger. Pids from another boot or namespace mean nothing here,
// so those entries keep only their mark.
func (l *ledger) entries() ([]entry, error) {
	content, err := io.ReadAll(l.file)
	scope, rest, _ := strings.Cut(string(content), "\n")
	here := strings.TrimSpace(scope) == "scope "+pidScope()
	var entries []entry
	for line := range strings.Lines(rest) {
		var e entry
		if n, _ := fmt.Sscan(line, &e.session, &e.mark, &e.seen, &e.attempt); n != 4 {
			continue
		}
		if !here {
			e.session = 0
		}
		entries = append(entries, e)
	}
	return entries, err
}

func flock(file *os.File, how int) error {
	for {
		if err := unix.Flock(int(file.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
