package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	sqlitedriver "modernc.org/sqlite"
)

const (
	sqliteLockWait = 30 * time.Second
	// sqliteMaxRows is a power of four, as every part of a table is, so that a
	// query has few prepared forms.
	sqliteMaxRows = 64
)

type sqlite struct {
	path string
	// turnstile is held while waiting for SQLite's own lock, which a busy
	// writer would otherwise take again before a sleeping one woke.
	turnstile *flock.Flock
	values    sync.Map // [2]int{height, width} → "VALUES (?, …), …"
}

// openSQLite opens or creates the store in a file, private to its owner.
func openSQLite(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &sqlite{path: path, turnstile: flock.New(filepath.Join(path+"-locks", "writer"))}
	db, err := d.connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	return open(ctx, db, d)
}

func (d *sqlite) connect(ctx context.Context) (*sql.DB, error) {
	if err := os.MkdirAll(d.path+"-locks", 0o700); err != nil {
		return nil, err
	}
	// SQLite does not wait for the lock that turning WAL on needs.
	if _, err := d.turnstile.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, err
	}
	defer d.turnstile.Close()
	if file, err := os.OpenFile(d.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	options := url.Values{"_pragma": {
		fmt.Sprintf("busy_timeout(%d)", sqliteLockWait.Milliseconds()),
		"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "temp_store(MEMORY)",
		"cache_size(-8192)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)",
	}}
	connector, err := sqlitedriver.NewConnector((&url.URL{Scheme: "file", Path: d.path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (*sqlite) schema(migration string) string { return migration }

// statement spares each insert a journal of its own: any failure ends the transaction anyway.
func (*sqlite) statement(query string) string {
	return strings.Replace(query, "INSERT INTO", "INSERT OR ROLLBACK INTO", 1)
}

func (d *sqlite) selects(r rows) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for height, rest := sqliteMaxRows, r.values; len(rest) > 0; {
			size := height * r.width
			if size > len(rest) {
				height /= 4
				continue
			}
			if !yield(d.placeholders(height, r.width), rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (d *sqlite) placeholders(height, width int) string {
	text, known := d.values.Load([2]int{height, width})
	if !known {
		row := "(?" + strings.Repeat(",?", width-1) + ")"
		text = "VALUES " + row + strings.Repeat(","+row, height-1)
		d.values.Store([2]int{height, width}, text)
	}
	return text.(string)
}

func (*sqlite) beginRead(v *View) { v.exec("BEGIN") }

func (d *sqlite) beginWrite(v *View) time.Time {
	ctx, cancel := context.WithTimeout(v.ctx, sqliteLockWait)
	defer cancel()
	if _, err := d.turnstile.TryLockContext(ctx, time.Millisecond); err != nil {
		v.fail(fmt.Errorf("wait for another process to finish writing: %w", err))
	}
	v.exec("BEGIN IMMEDIATE")
	v.fail(d.turnstile.Unlock())
	return time.Now()
}

func (*sqlite) Lease() time.Duration { return 0 }

func (d *sqlite) nodeLock(node NodeID) *flock.Flock {
	return flock.New(filepath.Join(d.path+"-locks", fmt.Sprint("node-", node)))
}

func (d *sqlite) Attend(node NodeID) (leave func(), err error) {
	lock := d.nodeLock(node)
	return func() {
		os.Remove(lock.Path())
		lock.Close()
	}, lock.Lock()
}

func (d *sqlite) Gone(node NodeID) bool {
	lock := d.nodeLock(node)
	defer lock.Close()
	free, _ := lock.TryLock()
	if free {
		os.Remove(lock.Path())
	}
	return free
}
