package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

const ours = "Écluse"

// contender gives one figure for each column of its table.
type contender struct {
	name string
	run  func() []float64
}

// table compares contenders on its first column.
type table struct {
	title   string
	columns []string
	// lowerIsBetter is set for times, and plain where a ratio would mean nothing.
	lowerIsBetter, plain bool
}

// compare runs the contenders in turn, round after round, and prints their medians.
func (l *lab) compare(t table, contenders ...contender) {
	contenders = slices.DeleteFunc(contenders, func(c contender) bool { return !strings.Contains(c.name, l.only) })
	samples := make([][][]float64, len(contenders))
	for range l.rounds {
		for i, c := range contenders {
			runtime.GC()
			samples[i] = append(samples[i], c.run())
		}
	}
	var results []result
	for i, c := range contenders {
		medians := make([]float64, len(t.columns))
		for column := range medians {
			var values []float64
			for _, sample := range samples[i] {
				values = append(values, sample[column])
			}
			medians[column] = percentile(values, 50)
		}
		results = append(results, result{c.name, medians})
	}
	t.print(results)
}

type result struct {
	name    string
	figures []float64
}

func (t table) print(results []result) {
	var peers []float64
	for _, r := range results {
		if !strings.HasPrefix(r.name, ours) {
			peers = append(peers, r.figures[0])
		}
	}
	columns, rated := t.columns, len(peers) > 0 && !t.plain
	if rated {
		columns = append(slices.Clip(columns), "Ratio to the best peer")
	}
	fmt.Printf("\n| %s | %s |\n|---|%s\n", t.title, strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)))
	for _, r := range results {
		cells := []string{r.name}
		for _, figure := range r.figures {
			cells = append(cells, format(figure))
		}
		switch {
		case !rated:
		case !strings.HasPrefix(r.name, ours):
			cells = append(cells, "")
		case t.lowerIsBetter:
			cells = append(cells, fmt.Sprintf("%.2f×", r.figures[0]/slices.Min(peers)))
		default:
			cells = append(cells, fmt.Sprintf("%.2f×", r.figures[0]/slices.Max(peers)))
		}
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	}
}

func format(figure float64) string {
	if figure >= 1000 {
		return fmt.Sprintf("%d,%03d", int(figure)/1000, int(figure)%1000)
	}
	if figure > 0 && figure < 0.01 {
		return "<0.01"
	}
	return fmt.Sprintf("%.3g", figure)
}

func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[len(values)*percent/100]
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func perSecond(count int, work func()) []float64 {
	return []float64{float64(count) / timed(work).Seconds()}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
