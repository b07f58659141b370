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

// table compares contenders.
type table struct {
	title   string
	columns []string
	// rated is how many of the first columns get a ratio to the best peer.
	rated int
	// lowerIsBetter is set for times.
	lowerIsBetter bool
}

// compare runs the contenders in turn, round after round, and prints their medians.
func (l *lab) compare(t table, contenders ...contender) {
	contenders = slices.DeleteFunc(contenders, func(c contender) bool { return !strings.Contains(c.name, l.only) })
	if len(contenders) == 0 {
		return
	}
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

func (r result) ours() bool { return strings.HasPrefix(r.name, ours) }

func (t table) print(results []result) {
	peers := slices.DeleteFunc(slices.Clone(results), result.ours)
	fmt.Printf("\n| %s | %s |\n|---|%s\n", t.title, strings.Join(t.columns, " | "), strings.Repeat("--:|", len(t.columns)))
	for _, r := range results {
		cells := []string{r.name}
		for column, figure := range r.figures {
			cell := format(figure)
			if r.ours() && column < t.rated && len(peers) > 0 {
				cell += fmt.Sprintf(" (%.2f×)", figure/t.best(peers, column))
			}
			cells = append(cells, cell)
		}
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	}
}

func (t table) best(peers []result, column int) float64 {
	var figures []float64
	for _, peer := range peers {
		figures = append(figures, peer.figures[column])
	}
	if t.lowerIsBetter {
		return slices.Min(figures)
	}
	return slices.Max(figures)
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
