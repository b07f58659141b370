package httpapi

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/wire"
)

// The limits on one request.
const (
	// maxValueBytes bounds a body, or one job of a batch's body.
	maxValueBytes = 2 * job.MaxInputBytes
	// batchWindow is about how much of a batch is in memory at a time.
	batchWindow    = 4 << 20
	maxBatchBytes  = 1 << 30
	maxNesting     = 1000
	maxHeaderBytes = 64 << 10
	maxWait        = 10 * time.Minute
	idleTime       = 2 * time.Minute
)

// Limits bound what all callers together can make the server hold, and for how long.
type Limits struct {
	// Connections leaves out the sockets.
	Connections, Waiters, Sockets int64
	// BytesInFlight bounds the request bodies that are in memory at once.
	BytesInFlight int64
	// Stall is the longest time for a request's headers, for a silence in its
	// body, and for a socket to take one message.
	Stall time.Duration
	// Transfer is the longest time for a body or a reply, and LongTransfer for
	// a batch or an artifact.
	Transfer, LongTransfer time.Duration
	// Heartbeat is how often a socket shows life and has its token checked.
	Heartbeat time.Duration
}

// DefaultLimits are those that docs/limits.md states.
func DefaultLimits() Limits {
	return Limits{
		Connections: 8192, Waiters: 4096, Sockets: 2048, BytesInFlight: 64 << 20,
		Stall: 10 * time.Second, Transfer: time.Minute, LongTransfer: 15 * time.Minute, Heartbeat: wire.Heartbeat,
	}
}

// Server returns a server for the API, with the limits that no handler can
// enforce. It sets none on a whole request, so a gateway may stream for hours.
func (a *API) Server() *http.Server {
	var open atomic.Int64
	return &http.Server{
		Handler:           a,
		ReadHeaderTimeout: a.limits.Stall,
		IdleTimeout:       idleTime,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(a.logger.Handler(), slog.LevelError),
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				if open.Add(1) > a.limits.Connections {
					turnAway(conn, wire.ProblemOf(tooBusy(a.limits.Connections, "connections")))
				}
			case http.StateHijacked, http.StateClosed:
				open.Add(-1)
			}
		},
	}
}

// turnAway answers a connection without reading from it.
func turnAway(conn net.Conn, document *wire.Problem) {
	var body, whole bytes.Buffer
	_ = plainjson.WriteLine(&body, document)
	response := http.Response{
		StatusCode: document.Status, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header:        http.Header{"Content-Type": {"application/problem+json"}, "Retry-After": {"1"}},
		ContentLength: int64(body.Len()), Body: io.NopCloser(&body),
	}
	_ = response.Write(&whole)
	_ = conn.SetDeadline(time.Now().Add(100 * time.Millisecond))
	_, _ = whole.WriteTo(conn)
	_ = conn.Close()
}

// quota is an amount that is lent out, and refused rather than waited for.
type quota struct {
	max  int64
	used atomic.Int64
}

func (q *quota) take(n int64) bool {
	if q.used.Add(n) > q.max {
		q.give(n)
		return false
	}
	return true
}

func (q *quota) give(n int64) { q.used.Add(-n) }
