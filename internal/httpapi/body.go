package httpapi

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/wire"
)

// pacedBody fails when its sender falls silent. Time that the handler spends
// elsewhere does not count.
type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
	stall   time.Duration
	ended   bool
}

func newPacedBody(w http.ResponseWriter, body io.ReadCloser, stall time.Duration) *pacedBody {
	b := &pacedBody{ReadCloser: body, control: http.NewResponseController(w), stall: stall}
	// This first deadline is for net/http, which reads what a handler leaves.
	_ = b.control.SetReadDeadline(time.Now().Add(stall))
	return b
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	_ = b.control.SetReadDeadline(time.Now().Add(b.stall))
	n, err := b.ReadCloser.Read(p)
	if b.ended = err == io.EOF; b.ended {
		// A deadline that passed from here on would cancel the request's context.
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

// meteredBody holds a body to its size and time, and borrows from the shared
// quota as bytes arrive, up to what a streamed batch keeps in memory.
type meteredBody struct {
	source             io.Reader
	shared             *quota
	limit              int64
	deadline           time.Time
	total, value, held int64
}

// open sets the limits, and refuses a body that announces itself as too large.
func (b *meteredBody) open(length, limit int64, within time.Duration) error {
	b.limit, b.deadline = limit, time.Now().Add(within)
	if length > limit {
		return tooLarge(limit)
	}
	return nil
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p[:min(len(p), 64<<10)])
	b.total += int64(n)
	b.value += int64(n)
	switch {
	case b.total > b.limit:
		return 0, tooLarge(b.limit)
	case b.value > maxValueBytes:
		return 0, problem.New(problem.TooLarge, "one job is larger than %d MiB: pass a reference to the data instead", maxValueBytes>>20)
	case errors.Is(err, os.ErrDeadlineExceeded) || time.Now().After(b.deadline):
		return 0, wire.NewProblem(http.StatusRequestTimeout, "the body came too slowly: send it without pauses")
	case err != nil && err != io.EOF:
		return 0, wire.NewProblem(http.StatusBadRequest, "the body was cut short: send it again")
	}
	if more := min(b.total, batchWindow) - b.held; more > 0 {
		if !b.shared.take(more) {
			return 0, tooBusy(b.shared.max, "bytes of request bodies")
		}
		b.held += more
	}
	return n, err
}

// nextValue starts counting the next job of a batch.
func (b *meteredBody) nextValue() { b.value = 0 }

func (b *meteredBody) release() {
	b.shared.give(b.held)
	b.held = 0
}

func tooLarge(limit int64) error {
	return problem.New(problem.TooLarge, "the body is larger than %d MiB: send less at a time", limit>>20)
}
