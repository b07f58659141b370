package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	sqlitedriver "modernc.org/sqlite"
)

const sqliteLockWait = 30 * time.Second

type sqlite struct {
	path string
	db   *sql.DB
	// anchor stays open while failed sessions are replaced. The last connection
	// to close drops the index of the WAL, and on a full disk nothing could be
	// read for want of room to make it again.
	anchor    *sql.Conn
	turnstile turnstile
	values    sync.Map // [2]int{height, width} → "VALUES (?, …), …"
}

// openSQLite opens or creates the store in a file, private to its owner.
func openSQLite(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &sqlite{path: path}
	if d.db, err = d.create(ctx); err != nil {
		d.turnstile.Close()
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	s, err := open(ctx, d)
	// This comes last, since opening may have waited for the move.
	if moved := checkNotMoved(path); err == nil && moved != nil {
		return nil, errors.Join(moved, s.Close())
	}
	return s, err
}

func (d *sqlite) create(ctx context.Context) (_ *sql.DB, err error) {
	if err := os.MkdirAll(d.path+"-locks", 0o700); err != nil {
		return nil, err
	}
	if d.turnstile.File, err = os.OpenFile(filepath.Join(d.path+"-locks", "writer"), os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	// SQLite does not wait for the lock that turning WAL on needs.
	if err := d.turnstile.enter(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, d.turnstile.leave()) }()
	if file, err := os.OpenFile(d.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	options := url.Values{"_pragma": {
		fmt.Sprintf("busy_timeout(%d)", sqliteLockWait.Milliseconds()),
		"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "temp_store(MEMORY)",
		"cache_size(-8192)", "journal_size_limit(67108864)",
	}}
	connector, err := sqlitedriver.NewConnector((&url.URL{Scheme: "file", Path: d.path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	if d.anchor, err = db.Conn(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if _, err := d.anchor.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema"); err != nil {
		return nil, errors.Join(err, d.anchor.Close(), db.Close())
	}
	return db, nil
}

func (d *sqlite) close() error {
	_ = d.anchor.Close() // It only goes back to the pool.
	d.turnstile.Close()
	return d.db.Close()
}

func (*sqlite) tune(*View) {}

func (*sqlite) hint(*View) {}

func (*sqlite) beginRead(v *View) { v.exec("BEGIN") }

func (d *sqlite) beginWrite(v *View, first func()) time.Time {
	v.fail(d.turnstile.enter(v.ctx))
	v.exec("BEGIN IMMEDIATE")
	v.fail(d.turnstile.leave())
	first()
	return time.Now()
}

func (*sqlite) Lease() time.Duration { return 0 }

func (d *sqlite) nodeLock(node NodeID) *flock.Flock {
	return flock.New(filepath.Join(d.path+"-locks", fmt.Sprint("node-", node)))
}

func (d *sqlite) Attend(node NodeID, _ func()) (leave func(), err error) {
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
