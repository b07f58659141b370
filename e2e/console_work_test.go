package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

func serveConsole(t *testing.T, commits int) (*harness.Project, *harness.Server) {
	t.Helper()
	p := harness.New(t, consoleProject)
	p.Repo("app", commits)
	return p, p.Serve()
}

func consoleSchedules(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 1)
	page := signIn(browser, t, server.URL, server.Token)
	page.see(".empty", "No batch has run yet")
	page.press(".empty", "Test a hook")

	page.press("[data-hook=digest]", "Schedule…")
	page.fill("spec.every", "2")
	page.fill("unit", "weeks")
	page.fill("spec.start", "2099-03-02T09:00")
	page.fill("spec.timezone", "Europe/Pariss")
	page.see(".field:has([name='spec.timezone']) .error", "Europe/Pariss")
	page.fill("spec.timezone", "Europe/Paris")
	// The clocks change on 29 March, and the hour stays.
	page.see(".dates", "2 March 2099 at 09:00", "16 March 2099 at 09:00", "30 March 2099 at 09:00", "13 April 2099 at 09:00", "27 April 2099 at 09:00")
	page.count(5, ".dates li", "")
	page.submit("Save the schedule")
	page.see("[data-hook=digest]", "Every 2 weeks", "2 Mar 2099", "Set by admin")

	page.press("[data-hook=digest]", "Test now")
	page.fill("input", "{week")
	page.press("dialog", "Run now")
	page.see(".field:has([name=input]) .error", "not JSON")
	page.fill("input", `{"id": 12345678901234567891}`)
	page.submit("Run now")
	page.see(".heading", "digest", "Succeeded", "Test run")
	page.see(".code", `digest of {"id":12345678901234567891}`)
	page.storesNothing()

	if next := p.Run("schedule", "next", "digest", "--count", "2").Stdout; next != "2099-03-02T09:00:00+01:00\n2099-03-16T09:00:00+01:00\n" {
		t.Errorf("the next dates are %q", next)
	}
}

func consoleFollowsBackfill(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 120)
	page := signIn(browser, t, server.URL, server.Token)
	page.visit("hooks")
	page.press("main", "Backfill…")
	page.see(".preview", "50 jobs", "leaves out 70 older commits")
	page.count(0, ".preview", "large backfill")
	page.fill("max", "0")
	page.see(".preview", "120 jobs", "large backfill")
	page.fill("max", "4")
	page.submit("Start 4 jobs")

	page.count(2, ".work tr", "Embedding the pages")
	page.count(2, ".work tr", "The queue runs 2 at a time")
	p.Write("open-117", "")
	page.see(".following", "Running", "1 / 4")

	// With no way to the API, all that a reload shows has come from local storage.
	page.blockAPI(true)
	page.do(chromedp.Reload())
	page.see(".following", "Stale", "reindex", "1 / 4")
	page.blockAPI(false)
	page.see(".following", "Running", "1 / 4")

	server.Kill()
	page.see("main", "The connection to the server is lost")
	page.see(".following", "Stale", "1 / 4")
	server.Restart()
	page.press(".following", "Check status")
	page.see(".following", "Running", "1 / 4")
	page.count(0, "main", "is lost")

	// The ending comes while the socket is away, and nobody presses anything.
	server.Kill()
	page.see(".connection", "Offline")
	p.Write("open", "")
	p.Run("resume", p.Run("jobs", "--json").JSON[[]job.Job]()[0].Batch.String())
	server.Restart()
	page.see(".following", "Succeeded", "4 / 4", "1 of 1 ended")
	page.see("main", "vectors 40")
	page.storesNothing()
}

func consoleCancelsByFilter(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 5)
	p.Run("run", "digest")
	p.Run("backfill", "--detach")
	page := signIn(browser, t, server.URL, server.Token)
	page.press(".tabs", "Jobs")
	page.count(6, ".work tbody tr", "")
	page.count(0, ".bulk", "")
	page.until("!all(%s)[0].focus()", "[name=from]")
	page.do(chromedp.KeyEvent("01012099"))
	page.see(".empty", "Nothing matches these filters")
	page.until("location.hash.endsWith('from=2099-01-01') && document.activeElement.name === 'from'")
	page.press(".empty", "Clear the filters")
	page.until("all(%s)[0].value === ''", "[name=from]")
	page.fill("hook", "reindex")
	page.until("location.hash === %s", "#/activity?view=jobs&hook=reindex")
	page.do(chromedp.Reload())
	page.count(5, ".work tbody tr", "")
	page.count(2, ".work tbody tr", "Embedding the pages")

	page.press(".bulk", "Cancel…")
	page.see("dialog", "to remove 3", "to stop 2", "Already ended 0")
	page.fill("reason", "wrong model")
	page.submit("Cancel 5 jobs")
	page.count(5, ".work td.state", "Cancelled")
	page.fill("state", "partial")
	page.count(2, ".work tbody tr", "")
	page.count(2, ".marks", "Partial tidy Succeeded")
	if tidied := p.Lines("tidied.log"); len(tidied) != 2 {
		t.Errorf("%d clean-ups ran, want 2", len(tidied))
	}

	p.Write("open", "")
	page.press("thead", "Select all")
	page.press(".bulk.floating", "Retry…")
	page.submit("Retry 2 jobs")
	page.see(".following", "Cancelled", "5 / 5")
	page.storesNothing()
	page.visit("activity?view=jobs&hook=reindex&state=succeeded")
	page.press(".work", "Commit 1")
	page.see(".log", "working on commit 1")
	page.see(".stack", "Attempts", "2 Succeeded", "1 Cancelled")

	page.visit("alerts?view=audit")
	page.see("tr", "Cancelled jobs", "hook reindex", "wrong model", "admin")
}

func consoleChangesLimit(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 1)
	page := signIn(browser, t, server.URL, server.Token)
	page.visit("queues")
	page.press("[data-queue=indexer]", "Change limits…")

	// By keyboard alone: the first field has the focus, and a refused one gets it back.
	page.until("document.activeElement.name === %s", "settings.concurrency")
	page.do(chromedp.KeyEvent(kb.Tab + "soon" + strings.Repeat(kb.Tab, 6) + "the provider complained" + kb.Enter))
	page.see(".field:has([name='settings.min_delay']) .error", `"soon"`)
	page.until("document.activeElement.name === %s", "settings.min_delay")
	page.do(chromedp.KeyEvent(kb.End + strings.Repeat(kb.Backspace, 4) + "500ms" + kb.Enter))
	page.count(0, "dialog", "")

	page.see("[data-queue=indexer] footer", "Delay between starts 500ms", "In the file: No limit", "the provider complained")
	page.count(1, "[data-queue=indexer] .override", "")
	page.see("[data-queue=indexer] .changes", "Delay between starts: No limit → 500ms")
	page.count(2, "[data-queue=indexer] canvas", "")

	page.press("[data-queue=indexer]", "Pause")
	page.submit("Pause")
	p.Run("backfill", "--detach")
	page.see("[data-queue=indexer]", "Paused by admin", "Queued 1")

	page.press(".menu", "Sheet")
	page.see("tr", "indexer", "500ms", "3 attempts")
	page.see("tr", "indexer · Delay between starts: No limit → 500ms", "the provider complained")
	page.storesNothing()
}
