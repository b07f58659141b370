package engine

import (
	"slices"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// lanesAtOnce is how many lanes share the free slots in one round.
	lanesAtOnce = 64
	// pacedShare is how many jobs a paced queue reads at once from a lane that shares with none.
	pacedShare = 8
	// searchPage is how many jobs are read at a time behind ones that cannot start.
	searchPage = 256
)

// claimJobs fills the free slots: highest rank first, the lanes of a rank in turn.
func (d *dispatch) claimJobs() {
	tx := d.tx
	if !tx.joined {
		return
	}
	for d.free() > 0 && tx.Err() == nil {
		// The more jobs have been put aside, the more lanes it may take to fill a slot.
		lanes, next := tx.LanesInTurn(d.queue.Name, min(d.free()+d.deferred+1, lanesAtOnce), d.wanted)
		if len(lanes) == 0 {
			d.lookAgain(next)
			return
		}
		if _, open := d.opens(0); !open {
			return
		}
		lanes = slices.DeleteFunc(lanes, func(lane *store.Lane) bool { return lane.Rank < lanes[0].Rank })
		d.contested = d.contested || len(lanes) > 1
		share := 1
		if !d.paced {
			share = max(1, d.free()/len(lanes))
		} else if len(lanes) == 1 {
			share = pacedShare
		}
		for _, lane := range lanes {
			if d.free() > 0 && !d.serve(tx.Lane(lane.ID), share) {
				return
			}
		}
	}
	if len(tx.peers) > 0 {
		d.yield()
	}
}

// wanted reports whether some live node would run a lane's jobs now.
func (d *dispatch) wanted(lane *store.Lane) bool {
	if slices.ContainsFunc(d.tx.Cancels(), func(c store.Cancel) bool { return lane.Within(c.Filter) }) {
		return false
	}
	return d.tx.profile.Serves(lane) || d.peersServing(lane) > 0
}

func (d *dispatch) peersServing(lane *store.Lane) (n int) {
	for i := range d.tx.peers {
		if d.tx.peers[i].Serves(lane) {
			n++
		}
	}
	return n
}

// roomFor is how many more slots this node may take for a lane, given that the
// nodes which serve it divide the slots between them.
func (d *dispatch) roomFor(lane *store.Lane) int {
	nodes, seen := 1+d.peersServing(lane), &d.lock.seen
	share := (d.slots + nodes - 1) / nodes
	// A grant shuts the others out, so its holder must be able to keep up the
	// pace alone. It gives way once its running attempts fill its share.
	if d.paced && seen.load.Held-len(seen.costs) < share {
		return d.free()
	}
	return share - d.held()
}

// serve claims up to share of a lane's jobs, and reports whether the queue may go on to another lane.
func (d *dispatch) serve(lane *store.Lane, share int) bool {
	tx := d.tx
	room := d.roomFor(lane)
	if !tx.profile.Serves(lane) || room <= 0 {
		d.yield()
		return false
	}
	goal := len(d.granted) + min(share, room, d.free())
	for page := goal - len(d.granted); len(d.granted) < goal && lane.Queued > 0; page = searchPage {
		if d.deferred >= chunk {
			d.lookAgain(tx.Now)
			return false
		}
		records := d.candidates(lane, page)
		taken := d.sort(lane, records, goal)
		if taken < len(records) {
			return len(d.granted) == goal
		}
		if len(records) < page {
			lane.Reached, lane.ReadyAt = lane.LastJob, tx.FirstDue(lane)
			break
		}
	}
	return true
}

// candidates are the lane's jobs that are due, in order. A queue that holds
// probes with a job that has not failed yet.
func (d *dispatch) candidates(lane *store.Lane, limit int) []store.Record {
	first, second := d.tx.Due, d.tx.InLine
	if d.queue.Gate.Held() {
		first, second = second, first
	}
	records := first(lane, limit)
	if len(records) == 0 {
		return second(lane, limit)
	}
	return append(records, second(lane, limit-len(records))...)
}

// sort claims, defers or fails each record in order, until the goal is met or
// the gate is shut. It returns how many it dealt with. A job that the gate
// keeps out is not overtaken, so cheap jobs never starve a costly one.
func (d *dispatch) sort(lane *store.Lane, records []store.Record, goal int) (taken int) {
	tx := d.tx
	blocks := d.blocksOf(records)
	var claimed, deferred []*store.Record
	var refused []transition
	for ; taken < len(records) && len(d.granted)+len(claimed) < goal; taken++ {
		r := &records[taken]
		if blocks.defers(r) {
			deferred = append(deferred, r)
		} else if err := d.queue.Limits.Fits(r.Cost); err != nil {
			memo := r.Remembered()
			memo.Error, memo.ErrorKind = err.Error(), "cost"
			r.Memo = &memo
			refused = append(refused, transition{r, job.Fail})
		} else if at, open := d.opens(r.Cost); open {
			d.reserve(at, r.Cost)
			blocks.starts(r)
			claimed = append(claimed, r)
		} else {
			break
		}
		if !r.Waiting {
			lane.Reached = r.ID
		}
	}
	tx.Lift(deferred)
	tx.Wait(deferred)
	tx.advance(refused)
	d.deferred += len(deferred) + len(refused)
	d.claim(lane, claimed)
	return taken
}

func (d *dispatch) claim(lane *store.Lane, records []*store.Record) {
	if len(records) == 0 {
		return
	}
	tx := d.tx
	tx.Lift(records)
	hook, key, gapped := tx.hooks[lane.HookName()], new(lane.LaneKey), d.queue.Limits.PerKey.MinDelay > 0
	for _, r := range records {
		lane.Move(r.State, r.State.After(job.Start))
		r.State, r.Waiting = r.State.After(job.Start), false
		r.Attempts++
		if r.Memo != nil {
			r.Memo.Progress, r.Memo.Counts = job.Progress{}, r.Memo.Kept
		}
		d.granted = append(d.granted, &attempt{
			lock: d.lock, cost: r.Cost, record: *r, lane: key, hook: hook, gapped: gapped && r.Line != "",
		})
	}
	// Moving a lane costs a write to an index, and one that is alone has nobody to go behind.
	if d.contested {
		lane.Turn = tx.NewID()
	}
	tx.Run(tx.engine.node, records, gapped)
}
