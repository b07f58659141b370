package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// turnstile is held while waiting for SQLite's own lock, which a busy writer
// would otherwise take again before a sleeping one woke. Its file stays open,
// since every transaction passes it.
type turnstile struct{ *os.File }

func (t turnstile) enter(ctx context.Context) error {
	for deadline := time.Now().Add(sqliteLockWait); ; time.Sleep(time.Millisecond) {
		switch err := unix.Flock(int(t.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
		case !errors.Is(err, unix.EWOULDBLOCK):
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case time.Now().After(deadline):
			return fmt.Errorf("another process has been writing for %s: is it stopped?", sqliteLockWait)
		}
	}
}

func (t turnstile) leave() error { return unix.Flock(int(t.Fd()), unix.LOCK_UN) }
