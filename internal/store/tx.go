package store

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Tx is the one transaction that may write. The lanes and queues that it hands
// out are live: changes to them are saved with it.
type Tx struct {
	*View
	*cache
	// Now is later than the Now, and every id, of each earlier transaction.
	Now time.Time
	// Foreign is set when someone else may have written since this process did.
	Foreign bool
	// Hint asks that other nodes hear of this write now, ahead of their next poll.
	Hint   bool
	lastID int64
	wrote  bool
}

// cache holds rows from one transaction to the next, while nobody else writes.
type cache struct {
	version, catalogVersion int64
	catalog                 catalog
	queues                  map[string]*Queue
	lanes                   map[LaneID]*Lane
	lanesByKey              map[LaneKey]*Lane
	// contenders has every stored lane with a job to start, for each queue that has few.
	contenders  map[string][]LaneID
	streaks     map[string]Streak
	dirtyQueues []*Queue
	dirtyLanes  []*Lane
}

const maxCachedLanes, maxRereadLanes = 4096, 32

func (c *cache) forgetRows() {
	c.queues, c.lanes, c.lanesByKey = map[string]*Queue{}, map[LaneID]*Lane{}, map[LaneKey]*Lane{}
	c.contenders, c.streaks, c.dirtyQueues, c.dirtyLanes = map[string][]LaneID{}, map[string]Streak{}, nil, nil
}

// rereadRows forgets the cached rows, and reads the busy ones again together,
// where the transaction would ask for each in turn.
func (tx *Tx) rereadRows() {
	var lanes []LaneID
	queues := map[string]bool{}
	for id, lane := range tx.lanes {
		if lane.Open() > 0 && len(lanes) < maxRereadLanes {
			lanes, queues[lane.Queue] = append(lanes, id), true
		}
	}
	tx.forgetRows()
	tx.loadLanes(lanes)
	for _, lane := range tx.lanes {
		tx.lanesByKey[lane.LaneKey] = lane
	}
	for _, q := range tx.list((*Queue).fields, selectQueues+" WHERE name IN ({rows})", textRows(slices.Collect(maps.Keys(queues)))) {
		tx.queues[q.Name] = &q
	}
}

// Write runs write in a transaction, and returns once that is on disk. When
// write returns an error, nothing is kept.
func (s *Store) Write(ctx context.Context, write func(tx *Tx) error) error {
	return s.use(ctx, s.writer, func(v *View) error {
		tx := s.begin(v)
		if v.err != nil {
			return v.err
		}
		if err := write(tx); err != nil {
			v.exec("ROLLBACK")
			return err
		}
		if s.commit(tx); v.err == nil {
			s.cache = tx.cache
		}
		return nil
	})
}

func (s *Store) begin(v *View) *Tx {
	tx := &Tx{View: v, cache: s.cache}
	s.cache = nil
	var version, catalogVersion int64
	var last time.Time
	wall := s.beginWrite(v, func() {
		v.one("SELECT version, catalog, clock FROM ledger", nil, &version, &catalogVersion, moment(&last))
	})
	if v.err != nil {
		return tx
	}
	if tx.cache == nil {
		tx.cache = &cache{version: -1}
	}
	if tx.catalogVersion != catalogVersion {
		tx.catalog = catalog{}
	}
	if tx.Foreign = tx.version != version; tx.Foreign || len(tx.lanes) > maxCachedLanes {
		tx.rereadRows()
	}
	tx.version, tx.catalogVersion = version, catalogVersion
	tx.Now = s.catchUp(last, wall)
	tx.lastID = tx.Now.UnixNano()
	return tx
}

// commit leaves the version alone when nothing changed, or two idle processes
// would wake each other for ever.
func (s *Store) commit(tx *Tx) {
	tx.flush()
	for _, lane := range tx.dirtyLanes {
		lane.dirty = false
	}
	for _, queue := range tx.dirtyQueues {
		queue.dirty = false
	}
	tx.dirtyLanes, tx.dirtyQueues = nil, nil
	if !tx.wrote {
		tx.View.exec("ROLLBACK")
		return
	}
	tx.version++
	if tx.Hint {
		s.hint(tx.View)
	}
	tx.send("UPDATE ledger SET version = ?, catalog = ?, clock = ?", tx.version, tx.catalogVersion, tx.lastID)
	tx.exec("COMMIT")
}

func (tx *Tx) exec(query string, args ...any) int64 {
	changed := tx.View.exec(query, args...)
	tx.wrote = tx.wrote || changed > 0
	return changed
}

// send is exec for a statement that is sure to change something.
func (tx *Tx) send(query string, args ...any) {
	tx.wrote = tx.wrote || !tx.skips(args)
	tx.View.send(query, args...)
}

// flush saves the live rows, for a query that must see them.
func (tx *Tx) flush() {
	tx.saveLanes()
	tx.saveQueues()
}

// Snapshot is a view that includes everything done so far in the transaction.
func (tx *Tx) Snapshot() *View {
	tx.flush()
	return tx.View
}

// NewID returns an id that is greater than every one before it.
func (tx *Tx) NewID() int64 {
	tx.lastID++
	return tx.lastID
}

// Try runs work, and undoes it alone if it fails. Lanes and queues obtained
// before a failure are no longer live after it.
func (tx *Tx) Try(work func() error) error {
	tx.flush()
	tx.View.send("SAVEPOINT work")
	err := work()
	if err != nil {
		tx.View.send("ROLLBACK TO work")
		tx.forgetRows()
		tx.catalog = catalog{}
	}
	tx.View.send("RELEASE work")
	return err
}

// Stale reports whether someone else has written since this process last did.
func (s *Store) Stale(ctx context.Context) (stale bool, err error) {
	err = s.use(ctx, s.writer, func(v *View) error {
		var version int64
		v.one("SELECT version FROM ledger", nil, &version)
		stale = s.cache == nil || s.cache.version != version
		return nil
	})
	return stale, err
}

// Clock is the time of the last write that the view sees.
func (v *View) Clock() (last time.Time) {
	v.one("SELECT clock FROM ledger", nil, moment(&last))
	return last
}
