package store

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// known returns the one copy of a lane that the transaction works on.
func (tx *Tx) known(read Lane) *Lane {
	if tx.lanes[read.ID] == nil {
		read.saved = savedLane{read.Queue, read.LaneState}
		tx.lanes[read.ID] = &read
	}
	return tx.lanes[read.ID]
}

// Lane returns a live lane.
func (tx *Tx) Lane(id LaneID) *Lane {
	lane := tx.peekLane(id)
	if !lane.dirty {
		lane.dirty = true
		tx.dirtyLanes = append(tx.dirtyLanes, lane)
	}
	return lane
}

func (tx *Tx) peekLane(id LaneID) *Lane {
	if lane := tx.lanes[id]; lane != nil {
		return lane
	}
	lane := Lane{ID: id}
	tx.one(selectLanes+"WHERE id = ?", []any{id}, lane.fields()...)
	return tx.known(lane)
}

// LaneFor returns the live lane of a key, and creates it if need be.
func (tx *Tx) LaneFor(key LaneKey) *Lane {
	if lane := tx.lanesByKey[key]; lane != nil && lane.LaneKey == key {
		return tx.Lane(lane.ID)
	}
	stored := tx.lanesWhere("batch = ? AND project = ? AND hook = ? AND rank = ?", key.Batch, key.Project, key.Hook, key.Rank)
	i := slices.IndexFunc(stored, func(l Lane) bool { return tx.known(l).LaneKey == key })
	if i < 0 {
		id := tx.NewID()
		i, stored = 0, []Lane{{ID: LaneID(id), LaneKey: key, LaneState: LaneState{Turn: id, ReadyAt: Never()}}}
	}
	tx.lanesByKey[key] = tx.known(stored[i])
	return tx.Lane(stored[i].ID)
}

// LanesInTurn returns, to read, the first lanes of a queue that have a job due
// and are wanted, in the order in which to serve them. When they are fewer than
// limit, no other comes due before next.
func (tx *Tx) LanesInTurn(queue string, limit int, wanted func(*Lane) bool) (lanes []*Lane, next time.Time) {
	next = Never()
	due := map[LaneID]*Lane{}
	consider := func(lane *Lane) {
		switch {
		case lane.Queue != queue || lane.Queued == 0 || lane.Hidden || !wanted(lane):
		case !lane.ReadyAt.After(tx.Now):
			due[lane.ID] = lane
		case lane.ReadyAt.Before(next):
			next = lane.ReadyAt
		}
	}
	// Changed lanes are judged as they are now, which spares saving them first.
	for _, lane := range tx.dirtyLanes {
		consider(lane)
	}
	// Pages double, so that passing many lanes that will not do takes few of them.
	for after, page, want := 0, limit, len(due)+limit; len(due) < want; after, page = after+page, 2*page {
		ids, soonest, more := tx.dueLanes(queue, after, page)
		if soonest.Before(next) {
			next = soonest
		}
		tx.loadLanes(ids)
		for _, id := range ids {
			consider(tx.peekLane(id))
		}
		if !more {
			break
		}
	}
	lanes = slices.SortedFunc(maps.Values(due), func(a, b *Lane) int {
		return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.Turn, b.Turn))
	})
	return lanes[:min(limit, len(lanes))], next
}

// dueLanes reads a page of a queue's lanes as they are stored, in turn. It
// returns those that are due, and when the first of the others is.
func (tx *Tx) dueLanes(queue string, after, page int) (ids []LaneID, soonest time.Time, more bool) {
	var id LaneID
	var readyAt time.Time
	read, soonest := 0, Never()
	tx.scan(`SELECT id, ready_at FROM lanes WHERE queue = ? AND busy
		AND ready_at < ? ORDER BY rank DESC, turn LIMIT ? OFFSET ?`, []any{queue, stamp(Never()), page, after},
		[]any{integer(&id), moment(&readyAt)}, func() bool {
			if read++; !readyAt.After(tx.Now) {
				ids = append(ids, id)
			} else if readyAt.Before(soonest) {
				soonest = readyAt
			}
			return true
		})
	return ids, soonest, read == page
}

func (tx *Tx) loadLanes(ids []LaneID) {
	missing := slices.DeleteFunc(slices.Clone(ids), func(id LaneID) bool { return tx.lanes[id] != nil })
	for _, lane := range tx.lanesWhere("id IN ({rows})", idRows(missing)) {
		tx.known(lane)
	}
}
