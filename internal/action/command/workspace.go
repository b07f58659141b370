package command

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// untouched is the modification time of a report or an artifacts folder that no
// command has written to. One stat then tells whether there is anything to read.
const untouched = 946684800

// workspace is one line of the ledger, and the scratch folder of one attempt at
// a time. A folder that was left untouched serves the next attempt under a new
// name, which is cheaper than making one and as safe: old paths lead nowhere.
type workspace struct {
	warden *Warden
	ledger *ledger
	line   int
	// mark is unique to the attempt, and is in its processes' environment.
	mark     string
	attempt  string
	dir      string // empty when there is no folder
	launched bool
	dirty    bool
}

func (w *workspace) reportPath() string    { return w.dir + "/report" }
func (w *workspace) artifactsPath() string { return w.dir + "/artifacts" }

func scratchDir(home, mark string) string {
	return home + "/" + mark[strings.LastIndexByte(mark, '-')+1:]
}

func (w *workspace) prepare(mark, attempt string) error {
	previous := w.dir
	w.mark, w.attempt, w.dir = mark, attempt, scratchDir(w.warden.home(), mark)
	if previous != "" && syscall.Rename(previous, w.dir) == nil {
		return nil
	}
	long := time.Unix(untouched, 0)
	err := errors.Join(
		os.MkdirAll(w.artifactsPath(), 0o700), os.WriteFile(w.reportPath(), nil, 0o600),
		os.Chtimes(w.artifactsPath(), long, long), os.Chtimes(w.reportPath(), long, long),
	)
	w.dirty = err != nil
	return err
}

func (w *workspace) makeCheckout() (string, error) {
	w.dirty = true
	return w.dir + "/checkout", os.Mkdir(w.dir+"/checkout", 0o700)
}

// launch enters the mark in the ledger, and only then forks: if Écluse dies
// before the pid follows, the process is found by its mark.
func (w *workspace) launch(fork func() (int, error)) (int, error) {
	if err := w.ledger.write(w.line, entry{mark: w.mark, attempt: w.attempt}); err != nil {
		return 0, err
	}
	w.launched = true
	pid, err := fork()
	if err == nil {
		_ = w.ledger.write(w.line, entry{pid, w.mark, processClock(), w.attempt}) // The mark will do.
	}
	return pid, err
}

// used reports whether the command, which has gone, may have left something.
func (w *workspace) used() bool {
	w.dirty = w.dirty || !isUntouched(w.reportPath(), 0o600) || !isUntouched(w.artifactsPath(), fs.ModeDir|0o700)
	return w.dirty
}

func isUntouched(path string, mode fs.FileMode) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode() == mode && info.ModTime().Unix() == untouched
}

func (w *workspace) release() {
	if w.launched {
		_ = w.ledger.erase(w.line) // It overwrites what is there, so it needs no room.
	}
	if w.dirty {
		_ = removeTree(w.dir) // What stays goes with the warden's folder.
		w.dir = ""
	}
	w.launched, w.dirty = false, false
	w.warden.giveBack(w)
}

// removeTree also removes read-only folders, such as Go's module cache makes.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
