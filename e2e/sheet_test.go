package e2e

import (
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/service"
)

func TestTheSheetSumsUpCommandsAndServers(t *testing.T) {
	t.Parallel()
	const file = `
project: docs
queues:
  indexer: {concurrency: 4}
hooks:
  reindex: {run: "true", queue: indexer, on: {schedule: {every: 2 weeks}}}
  broken: {run: "echo '<img src=x> | [a](b) **c**' >&2; exit 3", queue: indexer}
`
	p := harness.New(t, file)
	p.Write("three.jsonl", "1\n2\n3\n")
	p.Run("submit", "reindex", "three.jsonl")
	p.Run("queue", "set", "indexer", "--concurrency", "2", "--reason", "one | two\n# three")
	server := p.Serve()
	p.Start("submit", "broken", "three.jsonl").Wait(1)
	harness.Eventually(t, "the server has stored its figures", func() bool {
		return p.Run("sheet", "--json").JSON[service.Sheet]().Projects[0].History[0].After.Failed == 3
	})
	server.Stop()
	p.Write("ecluse.yaml", strings.Replace(file, "2 weeks", "3 weeks", 1))

	printed := strings.Join(strings.Fields(p.Run("sheet").Stdout), " ")
	for _, part := range []string{
		"**Hook broken** (warning): 3 of 3 jobs (100%) failed",
		"concurrency: 2 (file: 4)",
		"| indexer | 6 | 0 | 3 | 3 | 3 (50%) |",
		"| file | schedule.set | reindex | every: 2 weeks → 3 weeks |",
		`| concurrency: 4 → 2 | one \| two \# three | 3 starts in`,
		`\<img src=x\> \| \[a\](b) \*\*c\*\*`,
	} {
		if !strings.Contains(printed, part) {
			t.Errorf("the sheet lacks %q:\n%s", part, printed)
		}
	}
	p.Start("sheet", "--last", "7").Wait(2)
	p.Start("sheet", "--project", "doc").Wait(2)
}
