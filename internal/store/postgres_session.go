package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// maxHeld bounds the statements that travel together.
const maxHeld = 256

// postgresSession is one connection. It holds statements back until the answer
// to one is needed, then sends them all in one round trip.
type postgresSession struct {
	dialect *postgres
	conn    *pgx.Conn
	held    []statement
	// translated caches each query's text.
	translated map[string]string
	// answered is set once the held statements have had any answer.
	answered bool
}

// statement is a query with, if it gives rows, what scan takes for them.
type statement struct {
	query         string
	args, targets []any
	next          func() bool
}

func (d *postgres) connect(ctx context.Context) (session, error) {
	conn, err := d.dial(ctx)
	return &postgresSession{dialect: d, conn: conn, translated: map[string]string{}}, err
}

func (s *postgresSession) close() { hangUp(s.conn) }

func (s *postgresSession) queue(st statement) {
	text, known := s.translated[st.query]
	if !known {
		text = postgresQuery(st.query, st.args)
		s.translated[st.query] = text
	}
	st.query, st.args = text, postgresArgs(st.args)
	s.held = append(s.held, st)
}

func (s *postgresSession) send(ctx context.Context, query string, args []any) (err error) {
	if s.queue(statement{query: query, args: args}); len(s.held) == maxHeld {
		_, err = s.flush(ctx)
	}
	return err
}

func (s *postgresSession) exec(ctx context.Context, query string, args []any) (changed int64, err error) {
	s.queue(statement{query: query, args: args})
	return s.flush(ctx)
}

func (s *postgresSession) scan(ctx context.Context, query string, args, targets []any, next func() bool) error {
	s.queue(statement{query: query, args: args, targets: targets, next: next})
	_, err := s.flush(ctx)
	return err
}

func (s *postgresSession) script(ctx context.Context, text string) error {
	if _, err := s.flush(ctx); err != nil {
		return err
	}
	_, err := s.conn.Exec(ctx, postgresSchema(text))
	return err
}

// flush runs the held statements, and returns how many rows the last changed.
// A connection found dead between transactions is replaced: no transaction
// commits in its first round trip, so that one can be made again.
func (s *postgresSession) flush(ctx context.Context) (changed int64, err error) {
	if len(s.held) == 0 {
		return 0, nil
	}
	defer func() {
		clear(s.held)
		s.held = s.held[:0]
	}()
	between := s.conn.PgConn().TxStatus() == 'I'
	changed, err = s.roundTrip(ctx)
	if err == nil || !between || s.answered || !s.conn.IsClosed() || ctx.Err() != nil {
		return changed, err
	}
	conn, err := s.dialect.dial(ctx)
	if err != nil {
		return 0, err
	}
	s.conn = conn
	return s.roundTrip(ctx)
}

func (s *postgresSession) roundTrip(ctx context.Context) (changed int64, err error) {
	var batch pgx.Batch
	s.answered = false
	for _, st := range s.held {
		queued := batch.Queue(st.query, st.args...)
		if st.next != nil {
			queued.Query(func(found pgx.Rows) error {
				for found.Next() {
					s.answered = true
					if err := found.Scan(st.targets...); err != nil || !st.next() {
						return err
					}
				}
				return found.Err()
			})
			continue
		}
		queued.Exec(func(tag pgconn.CommandTag) error {
			if changed = tag.RowsAffected(); tag.Delete() || tag.Update() {
				s.dialect.litter.Add(changed)
			}
			return nil
		})
	}
	err = s.conn.SendBatch(ctx, &batch).Close()
	return changed, err
}
