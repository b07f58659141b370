package command

import (
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/secret"
)

// tailBytes of each stream are kept to explain a failure.
const tailBytes = 8 << 10

// output passes one of a command's streams to the log, masked.
type output struct {
	// head is the start of the stream as it was written, up to headBytes.
	head      []byte
	headBytes int
	stream    *secret.Stream
	logged    loggedTail
}

func newOutput(attempt job.Attempt, masker secret.Masker, headBytes int) *output {
	o := &output{headBytes: headBytes, logged: loggedTail{attempt: attempt}}
	o.stream = masker.Stream(&o.logged)
	return o
}

func (o *output) Write(p []byte) (int, error) {
	o.head = append(o.head, p[:min(len(p), o.headBytes-len(o.head))]...)
	return o.stream.Write(p)
}

func (o *output) close() { _ = o.stream.Flush() } // The log never fails.

func (o *output) lastLines() string { return string(o.logged.tail) }

type loggedTail struct {
	attempt job.Attempt
	tail    []byte
}

func (l *loggedTail) Write(p []byte) (int, error) {
	l.tail = append(l.tail, p[max(len(p)-tailBytes, 0):]...)
	if len(l.tail) > 2*tailBytes {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-tailBytes:]...)
	}
	return l.attempt.Log().Write(p)
}
