package httpapi

import (
	"encoding/json"
	"runtime"
	"sync"
	"weak"

	"github.com/ecluse/ecluse/internal/service"
)

// updateCache encodes an update once for all the sockets that share it, and
// forgets it when the last of them has.
type updateCache struct {
	entries sync.Map // of weak.Pointer[service.Update] to *encodedUpdate
}

type encodedUpdate struct {
	once    sync.Once
	message []byte
	err     error
}

func (c *updateCache) encode(update *service.Update) ([]byte, error) {
	key := weak.Make(update)
	found, _ := c.entries.LoadOrStore(key, new(encodedUpdate))
	entry := found.(*encodedUpdate)
	entry.once.Do(func() {
		entry.message, entry.err = json.Marshal(update)
		runtime.AddCleanup(update, c.entries.Delete, any(key))
	})
	return entry.message, entry.err
}

// signal wakes everyone who is waiting for its next firing.
type signal struct {
	mu    sync.Mutex
	fired chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}
