package figures

import (
	"maps"
	"time"

	"github.com/ecluse/ecluse/internal/store"
)

// movedLevels returns the present level of each series whose stored one is missing or out of date.
// A hook that has never had a job has none, so idle hooks cost nothing.
func movedLevels(v *store.View, now time.Time) map[Series]store.Level {
	stored, levels := v.Levels(), map[Series]store.Level{}
	for key := range stored {
		levels[seriesOf(key)] = store.Level{}
	}
	for name, backlog := range v.HookBacklogs() {
		levels[Series{Hook, name}] = store.Level{Queued: backlog.Queued, Running: backlog.Running}
	}
	backlogs := v.Backlogs()
	for _, q := range v.Queues() {
		levels[Series{Queue, q.Name}] = store.Level{
			Queued: backlogs[q.Name].Queued, Running: backlogs[q.Name].Running,
			Concurrency: q.Limits.Concurrency, Limit: q.Limits.PerSecond(), Learned: q.Gate.Status(q.Limits, now).Pace,
		}
	}
	maps.DeleteFunc(levels, func(series Series, level store.Level) bool {
		was, known := stored[series.key()]
		return known && was == level
	})
	return levels
}

func saveLevels(tx *store.Tx, moved map[Series]store.Level) {
	var amendments []amendment
	for series, level := range moved {
		tx.PutLevel(series.key(), level)
		amendments = append(amendments, amendment{series.key(), tx.Now, func(cell *store.Cell) {
			cell.Level = level
			addLevel(&cell.Activity, level)
		}})
	}
	amend(tx, amendments)
}

func saveTally(tx *store.Tx, t tally) {
	var amendments []amendment
	for slot, activity := range t {
		amendments = append(amendments, amendment{slot.key(), slot.start(), func(cell *store.Cell) { add(&cell.Activity, activity) }})
	}
	amend(tx, amendments)
}

// amendment changes the cells of a series that hold a moment, and its present era.
type amendment struct {
	key    string
	at     time.Time
	change func(*store.Cell)
}

// amend reads the cells of all series at once, since every node waits meanwhile.
// A second amendment of one series is left for another round, to see the first.
func amend(tx *store.Tx, amendments []amendment) {
	for len(amendments) > 0 {
		var round, later []amendment
		var bounds []store.CellBound
		taken := map[string]bool{}
		for _, a := range amendments {
			if taken[a.key] {
				later = append(later, a)
				continue
			}
			taken[a.key], round = true, append(round, a)
			for _, r := range resolutions() {
				bounds = append(bounds, store.CellBound{Series: a.key, Step: r.step, Before: a.at.Truncate(r.step).Add(1)})
			}
			bounds = append(bounds, store.CellBound{Series: a.key, Step: era, Before: store.Never()})
		}
		cells, each := tx.LastCellOfEach(bounds), len(bounds)/len(round)
		for i, a := range round {
			a.apply(tx, cells[i*each:(i+1)*each])
		}
		amendments = later
	}
}

// apply takes the last cell of each resolution, then that of the era.
func (a amendment) apply(tx *store.Tx, last []store.Cell) {
	for i, r := range resolutions() {
		cell, start := last[i], a.at.Truncate(r.step)
		if !cell.Start.Equal(start) {
			cell = successor(cell, start)
			// One is spared, for the level that held through the time with no cell.
			tx.DropCells(a.key, r.step, start.Add(-r.kept), 1)
		}
		a.change(&cell)
		tx.PutCell(a.key, r.step, &cell)
	}
	cell := last[len(last)-1]
	if cell.Start.IsZero() {
		cell.Start = a.at
	}
	a.change(&cell)
	tx.PutCell(a.key, era, &cell)
}

func beginEra(tx *store.Tx, series Series, change store.AuditEntry) {
	key := series.key()
	last := lastCell(tx.View, key, era, store.Never())
	if last.Start.IsZero() {
		tx.PutCell(key, era, &store.Cell{Start: tx.Now})
	}
	cell := successor(last, time.Unix(0, tx.NewID()))
	cell.Change = &change
	tx.DropCells(key, era, store.Never(), keptEras)
	tx.PutCell(key, era, &cell)
}

// lastCell is the last cell that starts before a time, or the zero value.
func lastCell(v *store.View, key string, step time.Duration, before time.Time) store.Cell {
	return append(v.LastCells(key, step, before, 1), store.Cell{})[0]
}

// successor is an empty cell, at the level where another left off.
func successor(last store.Cell, start time.Time) store.Cell {
	cell := store.Cell{Start: start, Level: last.Level}
	addLevel(&cell.Activity, last.Level)
	return cell
}
