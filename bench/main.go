// Command bench measures Écluse beside its peers, interleaved in one run, and
// prints Markdown tables. docs/performance.md has the method.
//
//	cd bench && npm ci && go run . [-rounds 3] [row…]
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/must"
)

type row struct {
	name    string
	measure func(*lab)
}

func rows() []row {
	return []row{
		{"drain", drain}, {"submit", submit}, {"latency", latency}, {"pacing", pacing}, {"untuned", untuned}, {"keys", keys},
		{"commands", commands}, {"planning", planning}, {"http", overHTTP}, {"gateway", gateway},
		{"webhook", webhook}, {"million", million}, {"watchers", watchers}, {"idle", idle}, {"quota", quota}, {"slowdisk", slowDisk},
	}
}

func main() {
	rounds := flag.Int("rounds", 3, "how many times each contender runs; the median is shown")
	only := flag.String("only", "", "run only the contenders whose name holds this text")
	profile := flag.String("cpuprofile", "", "write a profile of this process to a file")
	flag.Parse()
	var names []string
	for _, r := range rows() {
		names = append(names, r.name)
	}
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			fmt.Fprintf(os.Stderr, "there is no row %q: choose among %s\n", name, strings.Join(names, ", "))
			os.Exit(2)
		}
	}
	if *profile != "" {
		must.Do(pprof.StartCPUProfile(must.Get(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	l := newLab(*rounds, *only)
	defer l.close()
	for _, r := range rows() {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), r.name) {
			r.measure(l)
		}
	}
}
