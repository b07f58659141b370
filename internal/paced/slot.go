package paced

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/ecluse/ecluse/internal/gate"
)

// slot is a permit with the reply that it will be given. Once kept, it is the
// response's body, and the end of that body releases it.
type slot struct {
	reply   gate.Reply
	body    io.ReadCloser
	unwatch func() bool

	mu     sync.Mutex
	permit Permit
	usage  *usageScanner
}

func (s *slot) keep(ctx context.Context, response *http.Response, metered bool) {
	if metered {
		s.usage = &usageScanner{streamed: strings.Contains(response.Header.Get("Content-Type"), "event-stream")}
	}
	s.body, response.Body = response.Body, s
	s.unwatch = context.AfterFunc(ctx, s.release)
}

func (s *slot) releaseUnlessKept() {
	if s.body == nil {
		s.release()
	}
}

func (s *slot) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	if s.usage != nil {
		s.mu.Lock()
		s.usage.scan(p[:n])
		s.mu.Unlock()
	}
	if err != nil {
		s.release()
	}
	return n, err
}

func (s *slot) Close() error {
	s.unwatch()
	defer s.release()
	return s.body.Close()
}

func (s *slot) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.permit == nil {
		return
	}
	if s.usage != nil {
		s.reply.Spent = s.usage.spent(s.reply.Reserved)
	}
	s.permit.Done(s.reply)
	s.permit = nil
}
