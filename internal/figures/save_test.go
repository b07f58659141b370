package figures

import (
	"errors"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/internal/units"
)

func TestOldCellsGoAndTheirLevelStays(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		series, s := Series{Queue, "p/q"}, storetest.Open(t, storetest.Database(t))
		err := s.Write(t.Context(), func(tx *store.Tx) error {
			const gap = 5 * units.Day
			at := tx.Now
			for range 100 {
				at = at.Add(gap)
				amend(tx, []amendment{{series.key(), at, func(cell *store.Cell) { cell.Level.Queued++ }}})
				beginEra(tx, series, store.AuditEntry{})
			}
			for _, r := range resolutions() {
				// Those within the time kept, the one just written, and the one spared.
				if got, most := len(tx.Cells(series.key(), r.step, time.Time{}, store.Never())), int(r.kept/gap)+2; got != most {
					t.Errorf("%d cells of %s, want %d", got, r.step, most)
				}
			}
			if got := len(tx.Cells(series.key(), era, time.Time{}, store.Never())); got != keptEras+1 {
				t.Errorf("%d eras, want %d", got, keptEras+1)
			}
			if got := (Span{From: at.Add(-time.Minute), To: at, Step: finestStep}).Cells(tx.View, series)[0].PeakQueued; got != 99 {
				t.Errorf("the backlog before the last cell is %d, want 99", got)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestAFailedSaveIsMadeAgainAndCountsOnce(t *testing.T) {
	series, s := Series{Hook, "p/h"}, storetest.Open(t, storetest.Database(t))
	var r Recorder
	for _, failure := range []error{errors.New("disk full"), nil, nil} {
		r.counting = tally{slotOf(series, time.Now()): {Starts: 1}}
		if s.Write(t.Context(), func(tx *store.Tx) error { r.save(tx); return failure }) == nil {
			r.saved()
		}
	}
	eras, err := s.Get(t.Context(), func(v *store.View) Eras { return ErasOf(v, series) })
	if got := Sum(eras).Starts; err != nil || got != 3 {
		t.Errorf("%d starts, want 3; %v", got, err)
	}
}

func TestASpanTakesTheFinestStepThatFitsAndIsKept(t *testing.T) {
	now := time.Date(2027, 3, 4, 5, 6, 7, 8, time.UTC)
	for _, c := range []struct {
		last      string
		ago, step time.Duration
	}{
		{"1s", 0, finestStep}, {"15m", 0, finestStep}, {"1h", 0, time.Minute}, {"24 Hours", 0, 10 * time.Minute}, {"7d", 0, time.Hour},
		{"30d", 0, units.Day}, {"400d", 0, units.Day}, {"15m", time.Hour, time.Minute}, {"15m", 30 * units.Day, time.Hour},
	} {
		span, err := ParseSpan(c.last, now.Add(-c.ago), now)
		if err != nil || span.Step != c.step || span.To.Sub(span.From)/span.Step >= service.MaxPoints {
			t.Errorf("%s, %s ago: %+v, %v; want steps of %s", c.last, c.ago, span, err, c.step)
		}
	}
}
