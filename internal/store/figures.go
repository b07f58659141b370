package store

import (
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// Cell is what a queue or a hook did from Start on.
type Cell struct {
	Start time.Time `json:"-"`
	Activity
	// Level is the last one seen.
	Level Level `json:"level,omitzero"`
	// Change is what began the cell, where that was a change of settings.
	Change *AuditEntry `json:"change,omitempty"`
}

// Activity is counts that add up, and peaks.
type Activity struct {
	Starts    int64 `json:"starts,omitempty"`
	Refusals  int64 `json:"refusals,omitempty"`
	Errors    int64 `json:"errors,omitempty"`
	Timeouts  int64 `json:"timeouts,omitempty"`
	Succeeded int64 `json:"succeeded,omitempty"`
	Failed    int64 `json:"failed,omitempty"`
	Cancelled int64 `json:"cancelled,omitempty"`
	// Recovered jobs succeeded at a later attempt. Exhausted ones failed on a transient error.
	Recovered int64 `json:"recovered,omitempty"`
	Exhausted int64 `json:"exhausted,omitempty"`
	Cost      int64 `json:"cost,omitempty"`
	// Times counts the starts that succeeded, by the class of their run time.
	Times       map[int]int64 `json:"times,omitempty"`
	Longest     time.Duration `json:"longest,omitempty"`
	PeakQueued  int64         `json:"peak_queued,omitempty"`
	PeakRunning int64         `json:"peak_running,omitempty"`
}

// Level is where a queue or a hook stands at one moment. Its paces are in starts a second.
type Level struct {
	Queued      int64   `json:"queued,omitempty"`
	Running     int64   `json:"running,omitempty"`
	Concurrency int     `json:"concurrency,omitempty"`
	Limit       float64 `json:"limit,omitempty"`
	Learned     float64 `json:"learned,omitempty"`
}

func (v *View) cellsWhere(series string, step time.Duration, condition string, args ...any) []Cell {
	return v.list(func(c *Cell) []any { return []any{decoded(c), moment(&c.Start)} },
		"SELECT cell, start FROM figures WHERE series = ? AND step = ? AND "+condition, append([]any{series, int64(step)}, args...)...)
}

// Cells lists the cells that start from one time and before another, oldest first.
func (v *View) Cells(series string, step time.Duration, from, before time.Time) []Cell {
	return v.cellsWhere(series, step, "start >= ? AND start < ? ORDER BY start", stamp(from), stamp(before))
}

// LastCells lists the last cells that start before a time, newest first.
func (v *View) LastCells(series string, step time.Duration, before time.Time, limit int) []Cell {
	return v.cellsWhere(series, step, "start < ? ORDER BY start DESC LIMIT ?", stamp(before), limit)
}

// CellBound asks for the last cell of a series that starts before a time.
type CellBound struct {
	Series string
	Step   time.Duration
	Before time.Time
}

// LastCellOfEach answers many bounds in one query, in order, with the zero value where there is no cell.
func (v *View) LastCellOfEach(bounds []CellBound) []Cell {
	var asked rows
	for i, b := range bounds {
		asked.add(int64(i), b.Series, int64(b.Step), stamp(b.Before))
	}
	const last = " FROM figures f WHERE f.series = a.series AND f.step = a.step AND f.start < a.bound ORDER BY f.start DESC LIMIT 1"
	cells := make([]Cell, len(bounds))
	var place int
	var cell Cell
	v.scan("WITH a (place, series, step, bound) AS ({rows}) SELECT place, (SELECT cell"+last+"), (SELECT start"+last+") FROM a",
		[]any{asked}, []any{integer(&place), decoded(&cell), moment(&cell.Start)}, func() bool {
			cells[place] = cell
			return true
		})
	return cells
}

// PutCell stores a cell.
func (tx *Tx) PutCell(series string, step time.Duration, cell *Cell) {
	tx.send("INSERT INTO figures VALUES (?, ?, ?, ?) ON CONFLICT (series, step, start) DO UPDATE SET cell = excluded.cell",
		series, int64(step), stamp(cell.Start), tx.encode(cell))
}

// DropCells forgets the cells that start before a time, but for the last few of them.
func (tx *Tx) DropCells(series string, step time.Duration, before time.Time, spared int) {
	tx.send(`DELETE FROM figures WHERE series = ? AND step = ? AND start <=
		(SELECT start FROM figures WHERE series = ? AND step = ? AND start < ? ORDER BY start DESC LIMIT 1 OFFSET ?)`,
		series, int64(step), series, int64(step), stamp(before), spared)
}

// Levels returns the level last stored for each series.
func (v *View) Levels() map[string]Level {
	levels := map[string]Level{}
	var series string
	var level Level
	v.scan("SELECT series, level FROM levels", nil, []any{&series, decoded(&level)}, func() bool {
		levels[series] = level
		return true
	})
	return levels
}

// PutLevel stores the level of a series.
func (tx *Tx) PutLevel(series string, level Level) {
	tx.send("INSERT INTO levels VALUES (?, ?) ON CONFLICT (series) DO UPDATE SET level = excluded.level", series, tx.encode(level))
}

// HookBacklogs counts the unfinished jobs of each hook that has any, by its qualified name.
func (v *View) HookBacklogs() map[string]job.Tally { return v.backlogsBy("project || '/' || hook") }
