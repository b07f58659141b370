package client

import (
	"context"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/retry"
)

// patience is how long a call that follows work waits for its server to return.
const patience = 5 * time.Minute

// outage paces the tries of a call while its server is away.
type outage struct {
	client *Client
	since  time.Time
	tries  int
}

// ride takes the outcome of a try. It returns nil when it is time for another,
// or the error to give up with. A server that has never answered is more likely
// a wrong address than a restart, and is not waited for.
func (o *outage) ride(ctx context.Context, err error) error {
	if err == nil {
		o.end()
		return nil
	}
	if o.tries == 0 {
		o.since = time.Now()
	}
	if problem.KindOf(err) != problem.Unavailable || !o.client.reached.Load() || time.Since(o.since) > patience {
		return err
	}
	if o.tries == 0 && o.client.OnOutage != nil {
		o.client.OnOutage()
	}
	pace := retry.Policy{Base: 50 * time.Millisecond, Multiplier: 2, Max: 2 * time.Second, Jitter: 0.5}
	o.tries++
	select {
	case <-time.After(pace.Backoff(o.tries)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (o *outage) end() { o.tries = 0 }
