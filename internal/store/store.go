// Package store keeps everything in one SQL database, through plain statements
// that every dialect shares.
//
// There is one writer at a time, across all processes. Methods of View and Tx
// return no error: the first failure sticks, later calls do nothing and return
// zero values, and Read or Write reports it.
package store

import (
	"context"
	"errors"
	"strings"
	"time"
)

const readers = 4

// dialect is all that differs between databases.
type dialect interface {
	connect(ctx context.Context) (session, error)
	close() error
	// tune fits the tables to the database, after a migration.
	tune(v *View)
	beginRead(v *View)
	// beginWrite takes the writer's lock, makes the first query under it, and
	// returns the database's wall time.
	beginWrite(v *View, first func()) time.Time
	// hint tells the other nodes of the transaction, once it commits.
	hint(v *View)
	// Lease is how long a node may be silent before it is taken for dead, or
	// zero where the death of its process is seen directly.
	Lease() time.Duration
	// Attend marks this process as a node until leave is called or it dies.
	// Meanwhile hinted, which must not block, may be told of another's Tx.Hint.
	Attend(node NodeID, hinted func()) (leave func(), err error)
	// Gone reports whether the process of a node is known to have ended.
	Gone(node NodeID) bool
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	dialect
	clock
	// Each channel is a pool, in which nil stands for a session to be opened.
	readers, writer chan session
	// cache belongs to whoever holds the writer.
	cache *cache
}

// Open opens the store at a PostgreSQL URL or in a SQLite file, and brings its
// format up to date.
func Open(ctx context.Context, database string) (*Store, error) {
	if IsFile(database) {
		return openSQLite(ctx, database)
	}
	return openPostgres(ctx, database)
}

// IsFile reports whether a database is named by a path. Anything else may hold
// a password, and must not be shown.
func IsFile(database string) bool {
	database = strings.ToLower(strings.TrimSpace(database))
	return !strings.Contains(database, "://") && !strings.HasPrefix(database, "postgres:") &&
		!strings.HasPrefix(database, "postgresql:") && !strings.Contains(database, "host=") &&
		!strings.Contains(database, "dbname=")
}

func open(ctx context.Context, d dialect) (*Store, error) {
	s := &Store{
		dialect: d, base: time.Now(),
		readers: make(chan session, readers), writer: make(chan session, 1),
	}
	s.writer <- nil
	for range readers {
		s.readers <- nil
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close waits for the transactions under way, then closes the database.
func (s *Store) Close() error {
	for _, pool := range []chan session{s.readers, s.writer} {
		for range cap(pool) {
			if idle := <-pool; idle != nil {
				idle.close()
			}
		}
		defer func() {
			for range cap(pool) {
				pool <- nil
			}
		}()
	}
	return s.close()
}

// Read runs read on one consistent snapshot. It must not be nested.
func (s *Store) Read(ctx context.Context, read func(v *View) error) error {
	return s.use(ctx, s.readers, func(v *View) error {
		s.beginRead(v)
		err := read(v)
		v.exec("ROLLBACK")
		return err
	})
}

// Get reads one value, as Read does.
func (s *Store) Get[T any](ctx context.Context, get func(v *View) T) (value T, err error) {
	err = s.Read(ctx, func(v *View) error {
		value = get(v)
		return nil
	})
	return value, err
}

// use lends a session to work. One that has failed is closed, which rolls back
// its transaction, and its failure outranks whatever work made of zero values.
func (s *Store) use(ctx context.Context, pool chan session, work func(v *View) error) error {
	var lent session
	select {
	case lent = <-pool:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { pool <- lent }()
	if lent == nil {
		opened, err := s.connect(ctx)
		if err != nil {
			return unavailable(ctx, err)
		}
		lent = opened
	}
	v := &View{ctx: ctx, session: lent}
	err := work(v)
	if v.err != nil {
		lent.close()
		lent = nil
		return unavailable(ctx, v.err)
	}
	return err
}
