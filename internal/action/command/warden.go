package command

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// ownerLength characters of base32 name a warden, with 80 random bits.
const ownerLength = 16

// Warden sees to it that no command outlives the process that started it. It
// lists the running ones in a ledger, which a watchdog reads and kills when this
// process dies. If the watchdog dies too, the next process's Sweep does it.
type Warden struct {
	dir string

	mu       sync.Mutex
	closed   bool
	owner    string
	ledger   *ledger // nil until the first command
	watchdog *watchdog
	idle     []*workspace
	lines    int
	launches uint64
}

// OpenWarden returns the warden for one process. All processes that share a
// store on this machine give the same dir, which holds nothing else. Nothing is
// created or started before the first command.
func OpenWarden(dir string) *Warden {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return &Warden{dir: dir}
}

// Close removes the scratch folders and ends the watchdog. It is meant for when
// all attempts have returned: a command that still runs is killed.
func (w *Warden) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	w.closed = true
	if w.watchdog != nil {
		w.watchdog.close()
	}
	if w.ledger == nil {
		return nil
	}
	return errors.Join(removeTree(w.home()), w.ledger.file.Close())
}

func (w *Warden) home() string { return w.dir + "/" + w.owner }

func (w *Warden) acquire(attempt string) (*workspace, error) {
	space, launch, err := w.take()
	if err != nil {
		return nil, err
	}
	// Marks have one width, so that none is the start of another.
	mark := fmt.Sprintf("%s-%012x", w.owner, launch)
	if err := space.prepare(mark, attempt); err != nil {
		space.release()
		return nil, err
	}
	return space, nil
}

func (w *Warden) take() (space *workspace, launch uint64, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, 0, errors.New("shutting down")
	}
	if w.ledger == nil {
		if err := w.moveIn(); err != nil {
			return nil, 0, err
		}
	}
	if w.watchdog == nil || w.watchdog.dead() {
		if w.watchdog, err = startWatchdog(filepath.Join(w.home(), ledgerName)); err != nil {
			return nil, 0, err
		}
	}
	w.launches++
	if last := len(w.idle) - 1; last >= 0 {
		space, w.idle = w.idle[last], w.idle[:last]
		return space, w.launches, nil
	}
	// The line is written now, so that the ledger has no holes for the shell to trip on.
	if err := w.ledger.erase(w.lines + 1); err != nil {
		return nil, 0, err
	}
	w.lines++
	return &workspace{warden: w, ledger: w.ledger, line: w.lines}, w.launches, nil
}

func (w *Warden) giveBack(space *workspace) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, space)
}

func (w *Warden) moveIn() error {
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	// A sweep must not meet the folder before its ledger is locked.
	shared, err := os.Open(w.dir)
	if err != nil {
		return err
	}
	defer unlock(shared)
	if err := flock(shared, unix.LOCK_SH); err != nil {
		return err
	}
	w.owner = rand.Text()[:ownerLength]
	if err := os.Mkdir(w.home(), 0o700); err != nil {
		return err
	}
	w.ledger, err = createLedger(w.home())
	return err
}

// unlock does not leave it to Close, since a child in mid-fork shares the lock.
func unlock(file *os.File) {
	_ = flock(file, unix.LOCK_UN)
	_ = file.Close()
}
