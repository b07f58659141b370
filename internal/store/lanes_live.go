package store

import "slices"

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
		i, stored = 0, []Lane{{ID: LaneID(id), LaneKey: key, Turn: id, ReadyAt: Never()}}
	}
	tx.lanesByKey[key] = tx.known(stored[i])
	return tx.Lane(stored[i].ID)
}

func (tx *Tx) loadLanes(ids []LaneID) {
	missing := slices.DeleteFunc(slices.Clone(ids), func(id LaneID) bool { return tx.lanes[id] != nil })
	for _, lane := range tx.lanesWhere("id IN ({rows})", idRows(missing)) {
		tx.known(lane)
	}
}
