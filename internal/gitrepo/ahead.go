package gitrepo

import (
	"context"
	"errors"
	"io"
)

// Blocks begin small, since most of git's answers are.
const firstBlockBytes, blockBytes, blocksAhead = 1 << 10, 64 << 10, 32

// aheadReader lets git work on while its reader is busy, storing a chunk of
// jobs say, for longer than a pipe's buffer would.
type aheadReader struct {
	blocks  chan []byte
	current []byte
	// err is set before blocks is closed.
	err error
}

// readAhead reads from source until it ends, or ctx does.
func readAhead(ctx context.Context, source io.Reader) io.Reader {
	r := &aheadReader{blocks: make(chan []byte, blocksAhead)}
	go func() {
		defer close(r.blocks)
		for size := firstBlockBytes; r.err == nil; size = min(2*size, blockBytes) {
			block := make([]byte, size)
			n, err := io.ReadFull(source, block)
			if r.err = err; errors.Is(err, io.ErrUnexpectedEOF) {
				r.err = io.EOF
			}
			select {
			case r.blocks <- block[:n]:
			case <-ctx.Done():
				r.err = ctx.Err()
			}
		}
	}()
	return r
}

func (r *aheadReader) Read(p []byte) (int, error) {
	for len(r.current) == 0 {
		var open bool
		if r.current, open = <-r.blocks; !open {
			return 0, r.err
		}
	}
	n := copy(p, r.current)
	r.current = r.current[n:]
	return n, nil
}
