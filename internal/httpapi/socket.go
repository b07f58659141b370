package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

const (
	maxCommandBytes = 64 << 10
	// commandGap paces a client's messages, since each costs a snapshot.
	commandGap = 100 * time.Millisecond
	// farewell is how long a client that is not reading can hold up a stop.
	farewell = 500 * time.Millisecond
	// closeCodeBase plus an HTTP status is the code that a refusal closes with.
	closeCodeBase = 4000
)

// errGone ends a socket to which nothing more can be said.
var errGone = errors.New("the client has gone")

// socket is one client of the events route.
type socket struct {
	api       *API
	conn      *websocket.Conn
	handshake *http.Request
	// request belongs to the running watch, which keeps its cursor up to date.
	request   service.WatchRequest
	stopWatch func()
}

func (s *socket) serve(parent context.Context, idle bool) {
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	defer context.AfterFunc(s.api.stopping, func() { fail(errStopping) })()

	s.stopWatch = func() {}
	if !idle {
		s.startWatch(ctx, fail)
	}
	commands := make(chan wire.Command)
	go func() { fail(s.readCommands(ctx, commands)) }()
	fail(s.attend(ctx, fail, commands))
	s.stopWatch()
	s.close(parent, context.Cause(ctx))
}

// close tells the client why, if it is still there.
func (s *socket) close(ctx context.Context, cause error) {
	if errors.Is(cause, errGone) {
		_ = s.conn.CloseNow()
		return
	}
	document := s.api.describe(ctx, s.handshake, cause)
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = s.notify(wire.Notice{Type: wire.TypeError, Problem: document})
		_ = s.conn.Close(websocket.StatusCode(closeCodeBase+document.Status), document.Title)
	}()
	select {
	case <-closed:
	case <-time.After(farewell):
	}
}

// attend obeys commands, beats, and checks that the token still holds.
func (s *socket) attend(ctx context.Context, fail context.CancelCauseFunc, commands <-chan wire.Command) error {
	heartbeat := time.NewTicker(s.api.limits.Heartbeat)
	defer heartbeat.Stop()
	for {
		revoked := s.api.revocations.next()
		if _, err := s.api.authenticator.Authenticate(ctx, secretOf(s.handshake)); problem.KindOf(err) == problem.Unauthorized {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-revoked:
		case <-heartbeat.C:
			if err := s.notify(wire.Notice{Type: wire.TypeHeartbeat}); err != nil {
				return err
			}
		case command := <-commands:
			s.stopWatch()
			if command.Type == wire.TypeFollow {
				command.Cursor = cmp.Or(command.Cursor, s.request.Cursor)
				s.request = command.WatchRequest
			}
			s.startWatch(ctx, fail)
		}
	}
}

func (s *socket) startWatch(parent context.Context, fail context.CancelCauseFunc) {
	ctx, cancel := context.WithCancel(parent)
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.relay(ctx); ctx.Err() == nil {
			fail(err)
		}
	})
	s.stopWatch = func() {
		cancel()
		running.Wait()
	}
}

// relay sends updates until ctx ends. While a write waits, the service merges changes.
func (s *socket) relay(ctx context.Context) error {
	for update, err := range s.api.service.Watch(ctx, s.request) {
		if err != nil {
			return err
		}
		message, err := s.api.updates.encode(update)
		if err != nil {
			return err
		}
		if err := s.write(message); err != nil {
			return err
		}
		s.request.Cursor = update.Cursor
	}
	return errStopping
}

func (s *socket) readCommands(ctx context.Context, commands chan<- wire.Command) error {
	s.conn.SetReadLimit(maxCommandBytes)
	for {
		// Cancelling a read would drop the connection before its last words.
		_, message, err := s.conn.Read(context.WithoutCancel(ctx))
		if err != nil {
			return errGone
		}
		var command wire.Command
		if err := decode(message, &command); err != nil {
			return err
		}
		if command.Type != wire.TypeFollow && command.Type != wire.TypeStatus {
			return problem.New(problem.Invalid, "a message's type is %q or %q, not %q", wire.TypeFollow, wire.TypeStatus, command.Type)
		}
		select {
		case commands <- command:
			time.Sleep(commandGap)
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *socket) notify(notice wire.Notice) error {
	message, err := json.Marshal(notice)
	if err != nil {
		return err
	}
	return s.write(message)
}

// write drops a client that does not take the message in time.
func (s *socket) write(message []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), s.api.limits.Stall)
	defer cancel()
	if s.conn.Write(ctx, websocket.MessageText, message) != nil {
		return errGone
	}
	return nil
}
