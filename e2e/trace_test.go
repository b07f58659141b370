package e2e

import (
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

// waitScript is a hook that logs a tick in ticks, from a child process, until the
// file "release" appears. It also ends with the folder, so that no test leaks it.
const waitScript = `#!/bin/sh
echo "$ECLUSE_INPUT" >> started
while [ -e ecluse.yaml ] && [ ! -e release ]; do echo "$ECLUSE_INPUT $$" >> ticks; sleep 0.02; done &
wait
`

// attempt is the span of a trace's lines that one process wrote. Hooks append
// "SUBJECT PROCESS" lines to one file, whose order needs no clock.
type attempt struct {
	subject, process string
	first, last      int
}

func attemptsIn(trace []string) []*attempt {
	var attempts []*attempt
	byLine := map[string]*attempt{}
	for i, line := range trace {
		if byLine[line] == nil {
			subject, process, _ := strings.Cut(line, " ")
			byLine[line] = &attempt{subject: subject, process: process, first: i}
			attempts = append(attempts, byLine[line])
		}
		byLine[line].last = i
	}
	return attempts
}

func mostAtOnce(attempts []*attempt) (most int) {
	for _, a := range attempts {
		beside := 0
		for _, b := range attempts {
			if b.first <= a.first && a.first <= b.last {
				beside++
			}
		}
		most = max(most, beside)
	}
	return most
}

func checkNoAttemptOutlivesItsRetry(t *testing.T, attempts []*attempt) {
	t.Helper()
	previous := map[string]*attempt{}
	for _, a := range attempts {
		if before := previous[a.subject]; before != nil && before.last > a.first {
			t.Errorf("%s: process %s still ran after its retry, %s, had started", a.subject, before.process, a.process)
		}
		previous[a.subject] = a
	}
}

func jobsOf(p *harness.Project, filters ...string) []job.Job {
	return p.Run(append([]string{"jobs", "--json"}, filters...)...).JSON[[]job.Job]()
}

// inputs writes a file of n lines, each prefix and a letter, for submit --lines.
func inputs(p *harness.Project, prefix string, n int) string {
	var lines strings.Builder
	for i := range n {
		lines.WriteString(prefix + string(rune('a'+i)) + "\n")
	}
	p.Write(prefix+".txt", lines.String())
	return prefix + ".txt"
}

func detach(p *harness.Project, hook string, n int) job.Batch {
	return p.Run("submit", hook, inputs(p, hook, n), "--lines", "--detach", "--json").JSON[job.Batch]()
}
