package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	chorePause = 250 * time.Millisecond
	// litterLimit is how many dead rows are worth a vacuum.
	litterLimit = 20_000
	// vacuumRest is how many times its own length a vacuum is followed by rest.
	vacuumRest = 20
)

// Attend starts a node's chores. Neither is needed for anything but speed.
func (d *postgres) Attend(node NodeID, hinted func()) (leave func(), err error) {
	d.node.Store(int64(node))
	ctx, cancel := context.WithCancel(context.Background())
	var chores sync.WaitGroup
	chores.Go(func() {
		d.keepConnected(ctx, func(conn *pgx.Conn) error { return d.listen(ctx, conn, fmt.Sprint(node), hinted) })
	})
	chores.Go(func() { d.vacuum(ctx) })
	return func() {
		cancel()
		chores.Wait()
	}, nil
}

// keepConnected runs a chore again and again until ctx ends, on a new connection after a failure.
func (d *postgres) keepConnected(ctx context.Context, chore func(conn *pgx.Conn) error) {
	for ok := true; ok; ok = rest(ctx, chorePause) {
		if conn, err := d.dial(ctx); err == nil {
			for chore(conn) == nil && rest(ctx, chorePause) {
				continue
			}
			hangUp(conn)
		}
	}
}

// rest reports whether a pause passed before ctx ended.
func rest(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

func (d *postgres) listen(ctx context.Context, conn *pgx.Conn, self string, hinted func()) error {
	if _, err := conn.Exec(ctx, "LISTEN "+d.quotedSchema()); err != nil {
		return err
	}
	for {
		hint, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if hint.Payload != self {
			hinted()
		}
	}
}

// vacuum keeps the tables that every tick rewrites small. Autovacuum comes once
// a minute, by when a busy queue has left millions of dead rows in them.
func (d *postgres) vacuum(ctx context.Context) {
	for pause := chorePause; rest(ctx, pause); {
		began := time.Now()
		if d.litter.Load() >= litterLimit {
			if conn, err := d.dial(ctx); err == nil {
				d.litter.Store(0)
				// After a failure, autovacuum still comes.
				_, _ = conn.Exec(ctx, "VACUUM (SKIP_LOCKED, TRUNCATE FALSE) running, waiting, lanes, queues, gaps, nodes, ledger")
				hangUp(conn)
			}
		}
		pause = max(chorePause, min(vacuumRest*time.Since(began), time.Minute))
	}
}
