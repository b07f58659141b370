package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

// longNames has a project whose names are as long as names can be, with nowhere to break them.
const longNames = `
project: pLONG
repos:
  rLONG: {url: ./app, poll: 0s}
queues:
  qLONG: {concurrency: 2, min_delay: 10ms, rate: [500/1m, 10000/1d], per_key: {concurrency: 1}}
hooks:
  hLONG:
    on:
      push: {branches: [main, bLONG], paths: ["**", LONG]}
      schedule: {every: 2 weeks, start: 2099-03-02 09:00, timezone: America/Argentina/Buenos_Aires}
    queue: qLONG
    alert_after: 1
    on_failure: fLONG
    run: |
      echo '{"step": "LONG", "message": "LONG", "count": {"LONG": 1234567}}' >> "$ECLUSE_REPORT"
      echo LONG | tee "$ECLUSE_ARTIFACTS/LONG" >&2; exit 1
  fLONG:
    run: echo LONG
`

// consoleFits looks at each page in French, whose words are the longer, at the least width of each layout.
func consoleFits(browser context.Context, t *testing.T) {
	long := strings.Repeat("w", job.MaxNameBytes-1)
	p := harness.New(t, strings.ReplaceAll(longNames, "LONG", long))
	p.Repo("app", 1)
	server := p.Serve()
	failed := p.Start("backfill", "--json").Wait(1).JSON[job.Batch]()
	failure := p.Run("jobs", "--state", "failed", "--json").JSON[[]job.Job]()[0]
	p.Run("queue", "set", "q"+long, "--concurrency", "1", "--reason", long)
	p.Run("queue", "pause", "q"+long, "--reason", long)
	waiting := p.Run("backfill", "--force", "--detach", "--json").JSON[job.Batch]()

	page := openTab(browser, t, "fr-FR")
	page.do(chromedp.Navigate(server.URL + "/#token=" + server.Token))
	page.see(".connection", "En direct")

	for _, visit := range []struct{ route, loaded, button string }{
		{route: "activity", loaded: ".work td"},
		{route: "activity?view=jobs", loaded: ".work td"},
		{route: "jobs/" + failure.ID.String(), loaded: ".log"},
		{route: "batches/" + failed.ID.String(), loaded: ".work td"},
		{route: "batches/" + waiting.ID.String(), loaded: ".work td", button: "Annuler"},
		{route: "hooks", loaded: ".schedule", button: "Tester"},
		{route: "hooks", loaded: ".schedule", button: "Planifier…"},
		{route: "hooks", loaded: ".schedule", button: "Rattraper…"},
		{route: "queues", loaded: ".changes", button: "Modifier les limites…"},
		{route: "sheet", loaded: ".sheet"},
		{route: "alerts", loaded: ".card"},
		{route: "alerts?view=audit", loaded: ".card"},
	} {
		page.visit(visit.route)
		page.do(chromedp.Reload())
		page.see("main " + visit.loaded)
		// Fonts of fixed pitch are wider than a system's own, and much the same on every machine.
		page.until("document.body.style.fontFamily = 'monospace'")
		page.fits()
		if visit.button != "" {
			page.press("main", visit.button)
			page.see("dialog")
			page.fits()
			page.until("all('dialog').every((e) => (e.close(), true))")
		}
	}
}

// stickingOut lists the outermost elements that pass the right edge of their card, dialog or
// window, or whose text passes their own. What scrolls or is cut short on purpose is left alone.
const stickingOut = `(function search(parent, edge) {
	return [...parent.children].flatMap((e) => {
		const box = e.getBoundingClientRect(), frame = e.matches(".card, dialog, dialog .body");
		const named = [e.tagName + "." + e.className + ": " + e.textContent.slice(0, 40)];
		if (box.right > edge + 1) return named;
		if (!frame && getComputedStyle(e).overflowX !== "visible") return [];
		const within = search(e, frame ? box.right : edge);
		return !within.length && e.clientWidth && box.left + e.scrollWidth > edge + 1 ? named : within;
	});
})(document.body, document.documentElement.clientWidth)`

// splitWords lists the words of ordinary length that are cut between two lines.
const splitWords = `[...document.body.querySelectorAll("*")].flatMap((e) => [...e.childNodes])
	.filter((node) => node instanceof Text)
	.flatMap((text) => [...text.data.matchAll(/(?<!\S)\p{L}{2,12}(?!\S)/gu)].filter((word) => {
		const range = new Range();
		range.setStart(text, word.index);
		range.setEnd(text, word.index + word[0].length);
		return new Set([...range.getClientRects()].map((box) => box.top)).size > 1;
	}).map((word) => word[0]))`

// fits checks the page on a small phone, and just past each width at which the layout changes.
func (p tab) fits() {
	p.t.Helper()
	for _, width := range []int64{320, 861, 1121} {
		p.do(chromedp.EmulateViewport(width, 740))
		for fault, search := range map[string]string{"sticking out": stickingOut, "split words": splitWords} {
			if found := p.evaluate[[]string](search); len(found) > 0 {
				p.t.Errorf("%s, %d pixels wide: %s: %q", p.evaluate[string]("location.hash"), width, fault, found)
			}
		}
	}
}
