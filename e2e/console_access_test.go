package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

func consoleShowsMarkupAsText(browser context.Context, t *testing.T) {
	const markup, branch = `<img src=x onerror=alert(1)><u>"bold"</u>`, `<u>branch</u>`
	p := harness.New(t, `
repos: {app: {url: ./app, poll: 0s}}
hooks:
  echo:
    on: {push: {}}
    alert_after: 1
    run: |
      cat report >> "$ECLUSE_REPORT"; cat markup; echo > "$ECLUSE_ARTIFACTS/<u>file"
      until [ -e open ]; do sleep 0.1; done
      [ ! -e fail ] || { cat markup >&2; exit 1; }
`)
	report, _ := json.Marshal(map[string]any{"progress": 10, "step": markup, "message": markup, "count": map[string]int{markup: 1}})
	p.Write("report", string(report)+"\n")
	p.Write("markup", markup+"\n")
	p.Repo("app", 1)
	p.Git("-C", "app", "checkout", "--quiet", "-b", branch)
	p.Git("-C", "app", "commit", "--quiet", "--allow-empty", "-m", markup)
	server := p.Serve()
	page := signIn(browser, t, server.URL, server.Token)
	asText := func(selector string, texts ...string) {
		t.Helper()
		page.see(selector, texts...)
		page.until("!document.querySelector('main img, dialog img, u')")
	}

	page.visit("hooks")
	page.press("main", "Backfill…")
	page.fill("max", "1")
	asText(".preview", markup)
	page.submit("Start 1 job")
	asText(".work .remark", markup+" "+markup)
	page.press(".work", markup)
	asText(".log", markup)
	asText(".card", "1 commit", branch, markup)
	p.Write("open", "")
	asText(".code:not(.log)", markup)
	asText(".stack", "<u>file", markup+" 1")

	p.Write("fail", "")
	p.Start("backfill", "--force", "--max", "1").Wait(1)
	p.Run("queue", "pause", "default", "--reason", markup)
	for _, route := range []string{"alerts", "queues", "alerts?view=audit", "sheet", "activity?view=jobs&state=failed"} {
		page.visit("nowhere")
		page.see("main", "Nothing is at this address")
		page.visit(route)
		asText("main > :not(.following)", markup)
	}
}

func consoleLimitsViewer(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 3)
	p.Run("schedule", "set", "digest", "--every", "1 day")
	p.Run("queue", "set", "indexer", "--concurrency", "1")
	p.Run("backfill", "--detach")
	p.Start("run", "broken").Wait(1)
	jobs := p.Run("jobs", "--json").JSON[[]job.Job]()
	failed, queued := jobs[0], jobs[1]
	page := signIn(browser, t, server.URL, strings.TrimSpace(p.Run("token", "create", "guest", "--role", "viewer").Stdout))
	page.see(".account", "guest", "Viewer")

	for _, visit := range []struct{ route, text, buttons string }{
		{"activity", "reindex app since", ""},
		{"hooks", "Every day", "Past runs"},
		{"activity?view=jobs&hook=reindex", "Commit 3", ""},
		{"jobs/" + failed.ID.String(), "Download", "Download"},
		{"batches/" + failed.Batch.String(), "no such page", ""},
		{"jobs/" + queued.ID.String(), "Commit 3", "Follow"},
		{"batches/" + queued.Batch.String(), "Commit 2", "Follow"},
		{"queues", "In the file: 2", ""},
		{"sheet", "History of changes", "Print"},
	} {
		page.visit(visit.route)
		page.see("main", visit.text)
		page.until("all('main :is(button, [type=checkbox])').map((e) => e.innerText.trim() || e.ariaLabel).join() === %s", visit.buttons)
	}

	p.Run("token", "revoke", "guest")
	page.see(".sign-in", "This token is not accepted")
}

func consoleSignsInAndOut(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 1)
	page := signIn(browser, t, server.URL, server.Token)
	history, err := chromedp.Run(page.ctx, chromedp.NavigationEntries())
	page.must(err)
	for _, entry := range history.Entries {
		if strings.Contains(entry.URL, server.Token) {
			t.Errorf("the token is still in the address %s", entry.URL)
		}
	}

	page.visit("batches/" + p.Run("backfill", "--detach", "--json").JSON[job.Batch]().ID.String())
	page.press(".heading", "Follow")
	page.until("localStorage.length === 1")
	page.press(".account", "Sign out")
	page.see(".sign-in", "Sign in")
	page.storesNothing()
	page.do(chromedp.Reload())

	page.fill("token", "mistyped")
	page.press(".sign-in form", "Sign in")
	page.see(".error", "This token is not accepted")
	page.fill("token", fmt.Sprintf(" %s/#token=%s ", server.URL, server.Token))
	page.press(".sign-in form", "Sign in")
	page.see(".heading", "reindex", "Backfill")
}

func consoleTidiesStorage(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 1)
	p.Run("queue", "pause", "indexer")
	batch := p.Run("backfill", "--detach", "--json").JSON[job.Batch]().ID.String()
	page := signIn(browser, t, server.URL, server.Token)
	page.visit("batches/" + batch)
	page.press(".heading", "Follow")
	page.see(".following", "0 of 1 ended")
	key := page.evaluate[string]("localStorage.key(0)")
	stored := page.evaluate[string]("localStorage.getItem(localStorage.key(0))")

	page.visit("hooks")
	page.see(".heading", "Hooks")
	page.until(`window.sent = [], ((send) => WebSocket.prototype.send = function (message) {
		sent.push(message);
		send.call(this, message);
	})(WebSocket.prototype.send)`)
	// The batch sits at 0 percent, so the console asks by itself.
	page.until("sent.includes(%s)", `{"type":"status"}`)
	page.press(".following", "Stop following")
	page.until("sent.at(-1) === %s", `{"type":"follow"}`)
	page.count(0, ".following", "")
	page.storesNothing()

	for _, damaged := range []string{
		stored[:len(stored)/2],
		`{"version": 0}`,
		strings.Replace(stored, `["reindex"]`, `{"a": null}`, 1),
		strings.Replace(stored, batch, "b0", 1),
		strings.Replace(stored, batch, "bgone", 1),
	} {
		page.until("!localStorage.setItem(%s, %s) && !localStorage.setItem('ecluse.theme', '[')", key, damaged)
		page.do(chromedp.Reload())
		page.see(".heading", "Hooks")
		page.storesNothing()
		page.count(0, ".following, [role=alert]", "")
	}
}

func consoleSpeaksFrench(browser context.Context, t *testing.T) {
	p, server := serveConsole(t, 1)
	p.Run("queue", "pause", "indexer")
	p.Run("backfill", "--detach")
	p.Write("pages.jsonl", "1\n")
	p.Start("submit", "broken", "pages.jsonl").Wait(1)
	page := openTab(browser, t, "fr-FR")
	page.do(chromedp.EmulateViewport(360, 740), chromedp.Navigate(server.URL+"/#token="+server.Token))

	for _, visit := range [][2]string{
		{"activity", "La file a été mise en pause par " + localUser()},
		{"hooks", "Après une annulation de reindex"},
		{"queues", "Mise en pause par " + localUser()},
		{"sheet", "Historique des modifications"},
		{"alerts", "Une tâche a échoué : exit 1: no such page"},
	} {
		page.visit(visit[0])
		page.see("main", visit[1])
		page.until("document.documentElement.lang === 'fr'")
	}
	page.press(".account", "English")
	page.see("main", "A job failed: exit 1: no such page")
}
