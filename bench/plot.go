package main

import (
	"fmt"
	"strings"
)

// panel is the calls that a provider got in each second, from each caller.
type panel struct {
	title  string
	quota  float64
	curves []result
}

// plot draws panels side by side, as SVG. Each shows from 0 to twice its quota.
func plot(panels []panel) string {
	const width, height, left, top, margin = 360.0, 200.0, 44.0, 52.0, 36.0
	colours := []string{"#0b7285", "#d9480f"}
	var svg strings.Builder
	text := func(x, y float64, anchor, colour, words string) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, colour, words)
	}
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" font-family="sans-serif" font-size="12">`+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n", float64(len(panels))*(left+width+margin), top+height+margin)
	for i, p := range panels {
		x0, seconds := left+float64(i)*(left+width+margin), 1
		for _, curve := range p.curves {
			seconds = max(seconds, len(curve.figures))
		}
		y := func(calls float64) float64 { return top + height*(1-min(calls/(2*p.quota), 1)) }
		text(x0, 18, "start", "black", p.title)
		for _, level := range []float64{0, p.quota, 2 * p.quota} {
			text(x0-6, y(level)+4, "end", "#555", format(level))
			fmt.Fprintf(&svg, `<path d="M%.0f %.0fh%.0f" stroke="#999" stroke-dasharray="3"/>`+"\n", x0, y(level), width)
		}
		text(x0+width, top+height+18, "end", "#555", fmt.Sprint(seconds, " s"))
		for j, curve := range p.curves {
			text(x0+float64(j)*width/2, 38, "start", colours[j], curve.name)
			fmt.Fprintf(&svg, `<polyline fill="none" stroke="%s" stroke-width="1.5" points="`, colours[j])
			// The last second is not a whole one.
			for second, calls := range curve.figures[:len(curve.figures)-1] {
				fmt.Fprintf(&svg, "%.1f,%.1f ", x0+width*float64(second)/float64(seconds), y(calls))
			}
			svg.WriteString("\"/>\n")
		}
	}
	return svg.String() + "</svg>\n"
}
