package client

import (
	"context"
	"iter"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

const (
	maxUpdateBytes = 64 << 20
	// silence is how long a socket may miss its heartbeats before it counts as lost.
	silence = 3 * wire.Heartbeat
)

// Watch opens a lost socket again from its last cursor, so a later update may
// be a snapshot too.
func (c *Client) Watch(ctx context.Context, request service.WatchRequest) iter.Seq2[*service.Update, error] {
	return func(yield func(*service.Update, error) bool) {
		outage := outage{client: c}
		for {
			err := c.follow(ctx, request, func(update *service.Update) bool {
				outage.end()
				request.Cursor = update.Cursor
				return yield(update, nil)
			})
			if err == nil {
				return
			}
			if err := outage.ride(ctx, err); err != nil {
				if ctx.Err() == nil {
					yield(nil, err)
				}
				return
			}
		}
	}
}

// follow reads one socket until it fails, or each has had enough.
func (c *Client) follow(ctx context.Context, request service.WatchRequest, each func(*service.Update) bool) error {
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.CloseNow()
	// A message holds more ids than a proxy would allow in the URL.
	if err := wsjson.Write(ctx, conn, wire.Command{Type: wire.TypeFollow, WatchRequest: request}); err != nil {
		return c.away(ctx, err)
	}
	for {
		var message struct {
			service.Update
			Problem *wire.Problem `json:"problem"`
		}
		listening, cancel := context.WithTimeout(ctx, silence)
		err := wsjson.Read(listening, conn, &message)
		cancel()
		switch {
		case err != nil:
			return c.away(ctx, err)
		case message.Problem != nil:
			return wire.ErrorOf(message.Problem)
		case message.Type != wire.TypeHeartbeat && !each(&message.Update):
			return nil
		}
	}
}

func (c *Client) dial(ctx context.Context) (*websocket.Conn, error) {
	dialling, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	//nolint:bodyclose // Dial closes it.
	conn, response, err := websocket.Dial(dialling, c.url+wire.Prefix+"/events?idle=true",
		&websocket.DialOptions{HTTPClient: c.http, HTTPHeader: c.header(ctx)})
	switch {
	case err == nil:
		c.reached.Store(true)
		conn.SetReadLimit(maxUpdateBytes)
		return conn, nil
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		return nil, c.refusal(response)
	default:
		return nil, c.away(ctx, err)
	}
}
