package engine

import (
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// blocks knows what holds back single jobs of a page: their time, chain or key.
// Such a job is put aside when it is met, so that it holds back no other, and
// is not looked at again until whatever blocked it has changed.
type blocks struct {
	*dispatch
	heads map[string]job.ID
	keys  map[string]store.KeyUse
}

func (d *dispatch) blocksOf(records []store.Record) *blocks {
	b := &blocks{dispatch: d}
	var lines []string
	for i := range records {
		r := &records[i]
		if r.Line = store.LineOf(d.queue.Name, r.Key); r.Line != "" {
			lines = addOnce(lines, r.Line)
		}
	}
	if d.queue.Limits.PerKey != (gate.KeyLimits{}) {
		b.keys = d.tx.KeyUses(lines)
	}
	return b
}

// defers reports whether a job must wait, and if so sets what for.
func (b *blocks) defers(r *store.Record) bool {
	switch {
	case !r.Waiting && r.RunAt.After(b.tx.Now):
		r.Due, r.Line = r.RunAt, ""
	case r.Chain != "" && b.head(r.Chain) != r.ID:
		r.Due, r.Line = store.Never(), ""
	case r.Line != "" && b.keys != nil && b.tx.room(b.queue.Limits.PerKey, b.keys[r.Line]) == 0:
		r.Due = store.Never()
	default:
		return false
	}
	return true
}

func (b *blocks) head(chain string) job.ID {
	if b.heads == nil {
		b.heads = map[string]job.ID{}
	}
	if _, known := b.heads[chain]; !known {
		b.heads[chain] = b.tx.ChainHead(chain)
	}
	return b.heads[chain]
}

func (b *blocks) starts(r *store.Record) {
	if r.Line != "" && b.keys != nil {
		b.keys[r.Line] = store.KeyUse{Running: b.keys[r.Line].Running + 1, Starting: b.queue.Limits.PerKey.MinDelay > 0}
	}
}

// room is how many jobs of a key may start now.
func (tx *Tx) room(limits gate.KeyLimits, use store.KeyUse) int {
	at, free := limits.Opening(use.Running, use.LastStart)
	switch {
	case !free || use.Starting || at.After(tx.Now):
		return 0
	case limits.MinDelay > 0:
		return 1
	default:
		return limits.Concurrency - use.Running
	}
}

// openTouchedLines must follow whatever frees a key, in the same transaction,
// since nothing else would look at its line again.
func (tx *Tx) openTouchedLines() {
	lines := map[string][]string{}
	for _, line := range drain(&tx.touchedLines) {
		queue := store.QueueOf(line)
		lines[queue] = append(lines[queue], line)
	}
	for queue := range lines {
		tx.openLines(tx.Queue(queue).Limits.PerKey, lines[queue])
		tx.touch(queue)
	}
}

// closeGaps opens the lines whose min_delay has passed.
func (d *dispatch) closeGaps() {
	tx, limits := d.tx, d.queue.Limits.PerKey
	if limits.MinDelay == 0 || !tx.joined {
		return
	}
	next, _ := limits.Opening(0, tx.Now)
	gap := next.Sub(tx.Now)
	passed, oldest := tx.CloseGaps(d.queue.Name, tx.Now.Add(-gap), chunk)
	if !oldest.IsZero() {
		d.lookAgain(oldest.Add(gap))
	}
	tx.openLines(limits, passed)
}

// openLines makes as many parked jobs due as each key has room for.
func (tx *Tx) openLines(limits gate.KeyLimits, lines []string) {
	if limits == (gate.KeyLimits{}) {
		return
	}
	firsts := tx.FirstParked(lines)
	occupied := make([]string, len(firsts))
	for i, first := range firsts {
		occupied[i] = first.Line
	}
	uses := tx.KeyUses(occupied)
	tx.Unpark(firsts, func(line string) int { return tx.room(limits, uses[line]) })
}
