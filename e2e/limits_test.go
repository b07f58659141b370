package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/service"
)

func TestTwoCommandsShareOneLimit(t *testing.T) {
	t.Parallel()
	const each, gap = 10, 100 * time.Millisecond
	p := harness.New(t, `
queues:
  narrow: {concurrency: 2}
  paced: {concurrency: 10, min_delay: 100ms}
hooks:
  slow: {queue: narrow, run: 'echo "$ECLUSE_INPUT $$" >> trace; sleep 0.1; echo "$ECLUSE_INPUT $$" >> trace'}
  quick: {queue: paced, run: 'echo >> starts'}
`)
	both := func(hook string) {
		left, right := inputs(p, "left", each), inputs(p, "right", each)
		first, second := p.Start("submit", hook, left, "--lines"), p.Start("submit", hook, right, "--lines")
		first.Wait(0)
		second.Wait(0)
	}

	both("slow")
	if attempts := attemptsIn(p.Lines("trace")); len(attempts) != 2*each || mostAtOnce(attempts) > 2 {
		t.Errorf("%d attempts, %d at once", len(attempts), mostAtOnce(attempts))
	}

	began := time.Now()
	both("quick")
	if starts, took := len(p.Lines("starts")), time.Since(began); starts != 2*each || took < (2*each-1)*gap {
		t.Errorf("%d starts in %s", starts, took)
	}
}

func TestASpentRateAndAPauseSurviveAKill(t *testing.T) {
	t.Parallel()
	p := harness.New(t, `
queues:
  daily: {rate: [3/1d]}
  refused: {concurrency: 1}
hooks:
  spend: {queue: daily, run: 'echo >> spent'}
  ask: {queue: refused, run: 'echo >> asked; echo ''{"retry_after": "1h"}'' >> "$ECLUSE_REPORT"; exit 1'}
  canary: {run: 'sleep 0.3'}
`)
	server := p.Serve()
	spend, ask := detach(p, "spend", 5), detach(p, "ask", 2)
	closed := func() bool {
		opens := map[string]time.Duration{}
		for _, queue := range p.Run("queue", "list", "--json").JSON[[]service.Queue]() {
			if queue.Running == 0 && queue.Waiting != "" {
				opens[queue.Name] = time.Until(queue.OpensAt)
			}
		}
		return opens["daily"] > 23*time.Hour && opens["refused"] > 50*time.Minute
	}
	harness.Eventually(t, "both queues have closed", closed)

	server.Kill()
	for _, resume := range []*harness.Process{
		p.Start("resume", spend.ID.String(), "--timeout", "1s"),
		p.Start("resume", ask.ID.String(), "--timeout", "1s"),
	} {
		if result := resume.Wait(1); !strings.Contains(result.Stderr, "Timed out") || !strings.Contains(result.Stdout, "Waiting") {
			t.Error(result)
		}
	}
	server.Restart()
	p.Run("run", "canary")

	if spent, asked := len(p.Lines("spent")), len(p.Lines("asked")); spent != 3 || asked != 1 || !closed() {
		t.Errorf("%d starts of 3 a day, and %d in the pause:\n%s", spent, asked, p.Run("queue", "list"))
	}
}
