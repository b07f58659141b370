package command

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/retry"
)

const (
	maxReportBytes = 256 << 20
	// maxLineBytes has room for the largest checkpoint or input, however spaced.
	maxLineBytes = 2 << 20
	// seamBytes from before the offset tell an appended file from a rewritten one.
	seamBytes = 256
)

// report follows the file $ECLUSE_REPORT.
type report struct {
	path string

	mu      sync.Mutex
	timer   *time.Timer
	stopped bool
	seen    os.FileInfo
	offset  int64
	seam    []byte
	partial []byte
	steering
}

// followReport reads the file at each tick, so a short command costs only a timer.
func followReport(path string, attempt job.Attempt) *report {
	r := &report{path: path, attempt: attempt}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timer = time.AfterFunc(tick, r.look)
	return r
}

func (r *report) look() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	info, err := os.Lstat(r.path)
	if err == nil && (r.seen == nil || info.Size() != r.seen.Size() || !info.ModTime().Equal(r.seen.ModTime())) {
		if r.read() == nil {
			r.seen = info
		}
		r.flush()
	}
	r.timer.Reset(tick)
}

func (r *report) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	r.timer.Stop()
}

// finish reads the rest, after stop. Its error says that work would be lost if
// the attempt were to succeed.
func (r *report) finish() error {
	err := r.read()
	r.endLine()
	r.flush()
	if err = errors.Join(err, r.refused); err != nil {
		job.Note(r.attempt, "%v", err)
		return &retry.Error{Verdict: retry.Judge(err).Verdict, Kind: "report", Err: err}
	}
	return nil
}

func (r *report) read() error {
	file, size, err := openRegular(os.OpenFile, r.path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read $ECLUSE_REPORT: %w", err)
	}
	defer file.Close()
	if !bytes.Equal(r.seam, seamAt(file, r.offset)) { // The command wrote with > for >>.
		r.offset, r.partial = 0, nil
	}
	lines := bufio.NewReader(io.NewSectionReader(file, r.offset, min(size, maxReportBytes)-r.offset))
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var piece []byte
		piece, err = lines.ReadSlice('\n')
		r.offset += int64(len(piece))
		if len(r.partial) <= maxLineBytes {
			r.partial = append(r.partial, piece...)
		}
		if err == nil {
			r.endLine()
		}
	}
	r.seam = seamAt(file, r.offset)
	switch {
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("read $ECLUSE_REPORT: %w", err)
	case size > maxReportBytes:
		return fmt.Errorf("$ECLUSE_REPORT is larger than %d MiB; report less often", maxReportBytes>>20)
	default:
		return nil
	}
}

func (r *report) endLine() {
	r.apply(r.partial)
	r.partial = r.partial[:0]
}

func seamAt(file *os.File, offset int64) []byte {
	seam := make([]byte, min(offset, seamBytes))
	n, _ := file.ReadAt(seam, offset-int64(len(seam)))
	return seam[:n]
}

var errNotRegular = errors.New("not a regular file")

// openRegular opens a file that a command controls, without waiting on a FIFO.
func openRegular(open func(string, int, os.FileMode) (*os.File, error), name string) (*os.File, int64, error) {
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}
