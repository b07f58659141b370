package secret

import (
	"bytes"
	"errors"
	"io"
)

// Reader masks what is read with a star for each byte, so that lengths and offsets stay right.
type Reader struct {
	source io.Reader
	stream Stream
	ready  bytes.Buffer
	err    error
}

// Reader returns a reader of source.
func (m Masker) Reader(source io.Reader) *Reader {
	reader := &Reader{source: source}
	reader.stream = Stream{masker: m, out: &reader.ready, keepLength: true}
	return reader
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.ready.Len() == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.source.Read(p)
		_, _ = r.stream.Write(p[:n]) // A buffer never fails.
		if errors.Is(r.err, io.EOF) {
			_ = r.stream.Flush()
		}
	}
	return r.ready.Read(p)
}
