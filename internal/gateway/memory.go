package gateway

import (
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/ecluse/ecluse/internal/paced"
	"github.com/ecluse/ecluse/internal/problem"
)

const (
	maxBodyBytes = 1 << 30
	// maxKeptBytes bounds the bodies that waiting calls keep in memory, together.
	maxKeptBytes = 256 << 20
)

func errBodyTooLarge() error {
	return problem.New(problem.TooLarge, "a call through the gateway has a body of at most %d GiB", maxBodyBytes>>30)
}

// memory counts the bytes kept so that calls can be sent again.
type memory struct{ kept atomic.Int64 }

// admit bounds a request's body, and counts it as it is read, until release.
func (m *memory) admit(w http.ResponseWriter, r *http.Request) (release func(), err error) {
	switch {
	case r.ContentLength > maxBodyBytes:
		return nil, errBodyTooLarge()
	case r.ContentLength == 0 || r.ContentLength > paced.LargestReplay:
		return func() {}, nil
	}
	body := &countedBody{ReadCloser: http.MaxBytesReader(w, r.Body, maxBodyBytes), memory: m}
	r.Body = body
	return body.release, nil
}

type countedBody struct {
	io.ReadCloser
	memory *memory

	mu       sync.Mutex
	counted  int64
	released bool
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.mu.Lock()
	defer b.mu.Unlock()
	if more := min(int64(n), paced.LargestReplay-b.counted); more > 0 && !b.released {
		if b.counted += more; b.memory.kept.Add(more) > maxKeptBytes {
			return n, problem.New(problem.Unavailable,
				"calls with %d MiB of bodies already wait at the gateway: send fewer at once", maxKeptBytes>>20)
		}
	}
	return n, err
}

func (b *countedBody) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.released = true
	b.memory.kept.Add(-b.counted)
}
