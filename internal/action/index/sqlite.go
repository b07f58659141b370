package index

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	sqlitedriver "modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
	_ "modernc.org/sqlite/vec" // for vec_distance_cosine

	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/retry"
)

// sqlite keeps vectors in an ordinary table, in sqlite-vec's format, so that a
// program without the extension can read them too.
type sqlite struct{ lock *flock.Flock }

func openSQLite(path string) (*database, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	// A power cut may lose the last transactions, which the next run makes again.
	options := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(30000)", "synchronous(NORMAL)", "secure_delete(FAST)", "journal_size_limit(67108864)",
	}}
	connector, err := sqlitedriver.NewConnector((&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	return &database{dialect: sqlite{flock.New(path + ".lock")}, name: path, pool: sql.OpenDB(connector)}, nil
}

func (sqlite) exists(ctx context.Context, conn *sql.Conn) (found bool, err error) {
	err = conn.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = 'about'").Scan(&found)
	return found, err
}

// tryLock also turns on the log that lets others read during a run. Two connections cannot do that at once.
func (s sqlite) tryLock(ctx context.Context, conn *sql.Conn) (bool, error) {
	locked, err := s.lock.TryLock()
	if locked {
		_, err = conn.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	}
	return locked, err
}

func (sqlite) prepare(*writer)           {}
func (sqlite) fixLength(*writer, int)    {}
func (sqlite) vector(v model.Vector) any { return []byte(v) }
func (s sqlite) close()                  { _ = s.lock.Close() }

func (sqlite) spell(statement string) string {
	return fill(statement, "", map[string]string{"{vector}": "blob", "{distance}": "vec_distance_cosine(embedding, ?)"})
}

func (sqlite) judge(err error) error {
	if fault, ok := errors.AsType[*sqlitedriver.Error](err); ok {
		if code := fault.Code() & 0xff; code == sqlitelib.SQLITE_BUSY || code == sqlitelib.SQLITE_FULL {
			return retry.Transient(err)
		}
	}
	return err
}
