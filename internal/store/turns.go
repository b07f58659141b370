package store

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// fewContenders is how many lanes a queue may have with a job to start, now or
// later, and still be served with no query for them.
const fewContenders = 16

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
	ids, few := tx.contenders[queue]
	tx.loadLanes(ids)
	for _, id := range ids {
		consider(tx.peekLane(id))
	}
	// Pages double, so that passing many lanes that will not do takes few of them.
	for after, page, want := 0, max(limit, fewContenders), len(due)+limit; !few && len(due) < want; after, page = after+page, 2*page {
		ready, later, soonest := tx.storedTurns(queue, after, page)
		if soonest.Before(next) {
			next = soonest
		}
		tx.loadLanes(ready)
		for _, id := range ready {
			consider(tx.peekLane(id))
		}
		if read := len(ready) + len(later); read < page {
			if after+read < fewContenders {
				tx.contenders[queue] = append(ready, later...)
			}
			break
		}
	}
	lanes = slices.SortedFunc(maps.Values(due), func(a, b *Lane) int {
		return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.Turn, b.Turn))
	})
	return lanes[:min(limit, len(lanes))], next
}

// storedTurns reads a page of a queue's lanes as they are stored, in turn. It
// returns those that are due, the others, and when the first of those is.
func (tx *Tx) storedTurns(queue string, after, page int) (ready, later []LaneID, soonest time.Time) {
	var id LaneID
	var readyAt time.Time
	soonest = Never()
	tx.scan(`SELECT id, ready_at FROM lanes WHERE queue = ? AND busy
		AND ready_at < ? ORDER BY rank DESC, turn LIMIT ? OFFSET ?`, []any{queue, stamp(Never()), page, after},
		[]any{integer(&id), moment(&readyAt)}, func() bool {
			if !readyAt.After(tx.Now) {
				ready = append(ready, id)
			} else if later = append(later, id); readyAt.Before(soonest) {
				soonest = readyAt
			}
			return true
		})
	return ready, later, soonest
}

// noteContender keeps a queue's list of contenders whole, as one of its lanes is saved.
func (tx *Tx) noteContender(lane *Lane) {
	ids, few := tx.contenders[lane.Queue]
	if ids = slices.DeleteFunc(ids, func(id LaneID) bool { return id == lane.ID }); lane.ReadyAt.Before(Never()) {
		ids = append(ids, lane.ID)
	}
	if few && len(ids) < fewContenders {
		tx.contenders[lane.Queue] = ids
	} else {
		delete(tx.contenders, lane.Queue)
	}
}
