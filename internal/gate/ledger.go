package gate

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"
)

const (
	// A window's ledger is exact up to exactEntries. Past that, it keeps one entry
	// for each of windowCells parts of the window, which wastes at most one part.
	exactEntries = 32
	windowCells  = 128
	// historyEntries is the size of a ledger that serves no window in particular.
	historyEntries = 32
	// largestAmount keeps the sum of a ledger far from overflow.
	largestAmount = 1 << 54
	// tick is the precision to which entries are rounded up and stored.
	tick = instant(time.Microsecond)
)

// ledger records how much was spent when, oldest first. It stays small by
// moving amounts to a later entry, which can only make the gate stricter.
type ledger struct {
	entries []entry
	total   int64
}

type entry struct {
	at     instant
	amount int64
}

func (g ledger) clone() ledger {
	g.entries = slices.Clone(g.entries)
	return g
}

// freeAt is when the spending within the last span will have fallen to allowed.
func (g *ledger) freeAt(allowed int64, span time.Duration) instant {
	var free instant
	for i, left := 0, g.total; left > allowed && i < len(g.entries); i++ {
		left -= g.entries[i].amount
		free = g.entries[i].at.add(padded(span))
	}
	return free
}

// spendInWindow records an amount, and drops what has left the window.
func (g *ledger) spendInWindow(now instant, amount int64, span time.Duration) {
	expired := 0
	for expired < len(g.entries) && g.entries[expired].at.add(padded(span)) <= now {
		g.total -= g.entries[expired].amount
		expired++
	}
	g.entries = slices.Delete(g.entries, 0, expired)
	cell := tick
	if len(g.entries) >= exactEntries {
		cell = max(cell, instant(span/windowCells))
	}
	g.spend(now, amount, g.newest()/cell >= roundUp(now)/cell)
}

// spendInHistory records an amount for good. The older entries are, the more
// time each one covers.
func (g *ledger) spendInHistory(now instant, amount int64) {
	g.spend(now, amount, false)
	if len(g.entries) <= historyEntries {
		return
	}
	merged, least := 1, math.Inf(1)
	for i := 1; i < len(g.entries)-2; i++ {
		from, to := g.entries[i-1].at, g.entries[i+1].at
		if blur := float64(to-from) / float64(max(now-to, 1)); blur < least {
			merged, least = i, blur
		}
	}
	g.total -= g.entries[merged].amount
	g.raise(merged+1, g.entries[merged].amount)
	g.entries = slices.Delete(g.entries, merged, merged+1)
}

// spend adds an entry, or else adds to the newest and moves that up to now.
func (g *ledger) spend(now instant, amount int64, merge bool) {
	if amount <= 0 {
		return
	}
	now = max(roundUp(now), g.newest())
	if !merge || len(g.entries) == 0 {
		g.entries = append(g.entries, entry{})
	}
	newest := len(g.entries) - 1
	g.entries[newest].at = now
	g.raise(newest, amount)
}

func (g *ledger) raise(i int, amount int64) {
	amount = min(amount, largestAmount-g.entries[i].amount)
	g.entries[i].amount += amount
	g.total += amount
}

// upTo is the amount spent until t. It takes an entry to be spread evenly over
// the time since the one before.
func (g *ledger) upTo(t instant) float64 {
	sure, likely := g.split(t)
	return sure + likely
}

// split divides upTo into the entries that had ended by t, and a share of the next.
func (g *ledger) split(t instant) (sure, likely float64) {
	t = roundUp(t)
	total := g.total
	for i := len(g.entries) - 1; i >= 0 && g.entries[i].at > t; i-- {
		total -= g.entries[i].amount
		if i > 0 && g.entries[i-1].at < t {
			likely = float64(g.entries[i].amount) * float64(t-g.entries[i-1].at) / float64(g.entries[i].at-g.entries[i-1].at)
		}
	}
	return float64(total), likely
}

// newest is the time of the last entry, or zero.
func (g *ledger) newest() instant {
	if len(g.entries) == 0 {
		return 0
	}
	return g.entries[len(g.entries)-1].at
}

func roundUp(t instant) instant { return (t + tick - 1) / tick * tick }

// refund takes back part of what was spent at a time.
func (g *ledger) refund(spent instant, amount int64) {
	if i := slices.IndexFunc(g.entries, func(e entry) bool { return e.at >= spent }); i >= 0 {
		g.raise(i, -min(amount, g.entries[i].amount))
	}
}

// MarshalText packs the entries as varints, since a state is stored at every commit.
func (g ledger) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 8*len(g.entries)+8)
	var previous instant
	for _, e := range g.entries {
		packed = binary.AppendUvarint(packed, uint64((e.at-previous)/tick))
		packed = binary.AppendUvarint(packed, uint64(e.amount))
		previous = e.at
	}
	return base64.RawStdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText wrote.
func (g *ledger) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	*g = ledger{}
	for at := instant(0); len(packed) > 0; {
		ticks, n := binary.Uvarint(packed)
		amount, m := binary.Uvarint(packed[max(n, 0):])
		if n <= 0 || m <= 0 || amount > largestAmount || ticks > uint64((math.MaxInt64-at)/tick) {
			return errors.New("the record of past starts is damaged")
		}
		at += instant(ticks) * tick
		g.entries = append(g.entries, entry{at, int64(amount)})
		g.total += int64(amount)
		packed = packed[n+m:]
	}
	return nil
}
