package e2e

import (
	"context"
	"testing"
)

// TestConsole runs its scenarios in one browser, each with a server of its own.
func TestConsole(t *testing.T) {
	browser := startBrowser(t)
	tabs := make(chan struct{}, 3) // more at once would only starve each other on a small machine
	for name, scenario := range map[string]func(context.Context, *testing.T){
		"a fortnightly schedule is set and tested":        consoleSchedules,
		"a backfill survives a reload and a crash":        consoleFollowsBackfill,
		"a cancel by filter shows partial jobs":           consoleCancelsByFilter,
		"a changed limit is on the sheet":                 consoleChangesLimit,
		"markup stays text":                               consoleShowsMarkupAsText,
		"a viewer has no controls, and can be revoked":    consoleLimitsViewer,
		"signing in and out":                              consoleSignsInAndOut,
		"damaged storage is dropped, and following stops": consoleTidiesStorage,
		"it speaks French on a phone":                     consoleSpeaksFrench,
		"every page fits its window":                      consoleFits,
		"two projects share a queue":                      consoleTellsProjectsApart,
		"what the server has stored is in French too":     consoleTranslatesRecords,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tabs <- struct{}{}
			t.Cleanup(func() { <-tabs })
			scenario(browser, t)
		})
	}
}

// consoleProject has a push hook whose job for commit N lasts until a file "open-N" or "open" exists.
const consoleProject = `
project: docs
timezone: Europe/Paris
repos:
  app: {url: ./app, poll: 0s}
queues:
  indexer: {concurrency: 2}
  default: {concurrency: 4}
hooks:
  reindex:
    on: {push: {}}
    queue: indexer
    on_cancel: tidy
    run: |
      n=$(git -C app rev-list --count "$ECLUSE_COMMIT")
      echo '{"progress": 40, "step": "embed", "message": "Embedding the pages"}' >> "$ECLUSE_REPORT"
      echo "working on commit $n" >&2
      until [ -e open ] || [ -e "open-$n" ]; do sleep 0.1; done
      echo '{"count": {"vectors": 10}}' >> "$ECLUSE_REPORT"
  tidy:
    run: echo tidied >> tidied.log
  digest:
    run: echo "digest of $ECLUSE_INPUT"
  broken:
    alert_after: 1
    run: echo "no such page" >&2; exit 1
`
