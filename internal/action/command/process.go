package command

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// tick is how often a running command's report and leader are looked at.
	tick = 50 * time.Millisecond
	// linger lets what a command leaves behind, such as a tee, end by itself.
	linger = time.Second
	// drainReads empties the largest pipe, yet ends if an outsider keeps writing.
	drainReads = 64
)

var readBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// process is a running command, with all that it starts in its session.
type process struct {
	pid         int
	streams     [2]int // stdout and stderr; -1 once closed
	stopFeeding func()

	status syscall.WaitStatus
	reaped bool
}

// ending is how a command ended.
type ending struct {
	status syscall.WaitStatus
	// interrupted means that it was told to stop first, whatever its status.
	interrupted bool
	remark      string
}

// wait copies the command's output until its whole session has gone. When ctx
// ends, or the leader leaves others behind, it stops them.
func (p *process) wait(ctx context.Context, grace time.Duration, stdout, stderr io.Writer) ending {
	defer p.close()
	writers := [2]io.Writer{stdout, stderr}
	remarks := make(chan string, 1)
	disarm := context.AfterFunc(ctx, func() { remarks <- stopSession(p.pid, grace) })

	// A poll keeps the processor from other goroutines for a while, and by the
	// time that they have run, a short command needs no wait.
	runtime.Gosched()
	for next := time.Now().Add(tick); p.open() && !p.reaped; {
		p.copy(writers, tick)
		if now := time.Now(); now.After(next) {
			p.reap(unix.WNOHANG)
			next = now.Add(tick)
		}
	}
	p.reap(0)
	end := ending{status: p.status, interrupted: !disarm()}
	if !end.interrupted {
		// Listing the session is slow, so a clean success is asked only about its group.
		if end.status == 0 && !p.open() && errors.Is(unix.Kill(-p.pid, 0), unix.ESRCH) {
			return end
		}
		go func() { remarks <- stopLeftovers(ctx, p.pid, grace) }()
	}

	for p.open() && len(remarks) == 0 {
		p.copy(writers, tick)
	}
	end.remark = <-remarks
	// Only a process that has left the session can still hold the pipes.
	for range drainReads {
		if !p.open() || !p.copy(writers, 0) {
			break
		}
	}
	return end
}

func (p *process) open() bool { return p.streams != [2]int{-1, -1} }

// copy passes on one read from each stream that is ready within patience.
func (p *process) copy(writers [2]io.Writer, patience time.Duration) (ready bool) {
	polled := [2]unix.PollFd{{Fd: int32(p.streams[0]), Events: unix.POLLIN}, {Fd: int32(p.streams[1]), Events: unix.POLLIN}}
	if count, err := unix.Poll(polled[:], int(patience.Milliseconds())); count <= 0 {
		return errors.Is(err, unix.EINTR)
	}
	buffer := readBuffers.Get().(*[32 << 10]byte)
	defer readBuffers.Put(buffer)
	for i, stream := range polled {
		if stream.Revents == 0 {
			continue
		}
		n, err := unix.Read(p.streams[i], buffer[:])
		if n > 0 {
			_, _ = writers[i].Write(buffer[:n]) // The log never fails.
		} else if !errors.Is(err, unix.EINTR) {
			p.closeStream(i)
		}
	}
	return true
}

func (p *process) reap(options int) {
	for !p.reaped {
		pid, err := syscall.Wait4(p.pid, &p.status, options, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil: // Something else reaped it, so nothing says that it succeeded.
			p.reaped, p.status = true, syscall.WaitStatus(unix.SIGKILL)
		case pid == 0:
			return
		default:
			p.reaped = true
		}
	}
}

func (p *process) closeStream(i int) {
	if p.streams[i] >= 0 {
		closeAll(p.streams[i])
		p.streams[i] = -1
	}
}

func (p *process) close() {
	p.stopFeeding()
	p.closeStream(0)
	p.closeStream(1)
}
