package store

import (
	"cmp"

	"github.com/ecluse/ecluse/internal/job"
)

func (r *Record) place() int64 { return cmp.Or(r.Remembered().Place, int64(r.ID)) }

// Chain puts each job that has a chain at its place in it.
func (tx *Tx) Chain(records []*Record) {
	var links rows
	for _, r := range records {
		if r.Chain != "" {
			links.add(r.Chain, r.place(), int64(r.ID), int64(tx.Lane(r.Lane).Batch))
		}
	}
	tx.send("INSERT INTO chains {rows}", links)
}

// Unchain takes jobs out of their chains, and makes each new head due. It
// returns the lanes of those heads.
func (tx *Tx) Unchain(records []*Record) (woken []*Lane) {
	places := map[string][]int64{}
	for _, r := range records {
		if r.Chain != "" {
			places[r.Chain] = append(places[r.Chain], r.place())
		}
	}
	for chain, left := range places {
		tx.send("DELETE FROM chains WHERE name = ? AND place IN ({rows})", chain, idRows(left))
		if lane := tx.unpark(tx.ChainHead(chain)); lane != nil {
			woken = append(woken, lane)
		}
	}
	return woken
}

// ChainHead is the one job of a chain that may run.
func (v *View) ChainHead(chain string) (head job.ID) {
	v.one("SELECT job FROM chains WHERE name = ? ORDER BY place LIMIT 1", []any{chain}, integer(&head))
	return head
}

// ChainBatches lists the batches that have a job in a chain.
func (v *View) ChainBatches(chain string) []job.BatchID {
	return v.column[job.BatchID]("SELECT DISTINCT batch FROM chains WHERE name = ? AND batch <> 0", chain)
}
