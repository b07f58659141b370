package engine

import (
	"fmt"
	"io"
)

// An attempt's log keeps this much of its start and of its end.
const (
	logHeadBytes = 4 << 20
	logTailBytes = 256 << 10
)

// logBuffer holds the part of a log that has not been stored. The head is
// handed over as it comes; the tail only once it is known to be the tail.
type logBuffer struct {
	head, tail []byte
	written    int64
}

func (b *logBuffer) write(data []byte) {
	room := int(min(max(logHeadBytes-b.written, 0), int64(len(data))))
	b.written += int64(len(data))
	b.head = append(b.head, data[:room]...)
	data = data[room:]
	b.tail = append(b.tail, data[max(0, len(data)-logTailBytes):]...)
	if len(b.tail) > 2*logTailBytes {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-logTailBytes:]...)
	}
}

func (b *logBuffer) take() (head []byte) {
	head, b.head = b.head, nil
	return head
}

func (b *logBuffer) rest() []byte {
	log, tail := b.take(), b.tail[max(0, len(b.tail)-logTailBytes):]
	if dropped := b.written - logHeadBytes - int64(len(tail)); dropped > 0 {
		log = fmt.Appendf(log, "\n[ecluse: %d bytes left out]\n", dropped)
	}
	b.tail = nil
	return append(log, tail...)
}

type logWriter struct{ *attempt }

// Log implements job.Attempt.
func (a *attempt) Log() io.Writer { return logWriter{a} }

func (w logWriter) Write(data []byte) (int, error) {
	if len(data) > 0 {
		w.tell(func(r *report) {
			if r.log.written == 0 && w.record.Attempts > 1 {
				r.log.write(fmt.Appendf(nil, "[ecluse: attempt %d]\n", w.record.Attempts))
			}
			r.log.write(data)
		})
	}
	return len(data), nil
}
