package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/ecluse/ecluse/e2e/harness"
)

// shopProject borrows a queue from consoleProject, and repeats some of its names.
const shopProject = `
project: shop
repos:
  app: {url: ./app, poll: 0s}
hooks:
  reindex: {on: push, queue: docs/indexer, run: "true"}
  slow: {run: sleep 600, timeout: 50ms, retry: {attempts: 1}, alert_after: 1}
  tell: {on: alert, run: "true"}
`

// serveTwoProjects leaves two jobs of shop waiting on the queue of docs.
func serveTwoProjects(t *testing.T) (*harness.Project, *harness.Server) {
	t.Helper()
	p := harness.New(t, consoleProject)
	p.Repo("app", 2)
	p.Write("shop.yaml", shopProject)
	p.Env = append(p.Env, "ECLUSE_CONFIG=ecluse.yaml:shop.yaml")
	server := p.Serve()
	p.Run("queue", "pause", "docs/indexer")
	p.Run("backfill", "--project", "shop", "--since", "all", "--detach")
	return p, server
}

func consoleTellsProjectsApart(browser context.Context, t *testing.T) {
	p, server := serveTwoProjects(t)
	token := strings.TrimSpace(p.Run("token", "create", "owner", "--project", "shop").Stdout)
	page := signIn(browser, t, server.URL, server.Token)
	page.fill("project", "docs")
	page.see(".figure", "Queued 0")
	page.fill("project", "shop")
	page.see(".figure", "Queued 2")

	page.press(".menu", "Queues")
	page.see(".heading", "Queues")
	page.count(1, ".queue", "")
	page.press(".queue", "Pause")
	page.see("dialog h2", "Queue shop/default")

	page.visit("activity")
	page.press("td.subject", "shop / reindex")
	page.press(".heading", "Follow")
	page.see(".following", "shop / reindex")

	p.Write("shop.yaml", "hooks: [")
	page.visit("hooks")
	page.count(2, "[data-hook=reindex]", "")
	page.count(1, ".note", "An edit of the project files was refused")

	owner := signIn(browser, t, server.URL, token)
	owner.see(".figure", "Queued 2")
	owner.visit("activity?view=jobs")
	owner.press("td.subject", "Commit 1")
	owner.see(".facts", "docs/indexer")
	owner.count(0, ".facts a", "docs/indexer")
}

func consoleTranslatesRecords(browser context.Context, t *testing.T) {
	p, server := serveTwoProjects(t)
	p.Write("pages.jsonl", "1\n")
	p.Start("submit", "slow", "pages.jsonl", "--project", "shop").Wait(1)
	p.Run("queue", "set", "shop/default", "--concurrency", "2", "--rate", "5/1s")
	p.Run("schedule", "set", "digest", "--project", "docs", "--every", "2 weeks")
	p.Run("cancel", "--project", "shop", "--trigger", "backfill", "--state", "queued", "--limit", "1")
	p.Run("retry", "--project", "shop", "--state", "cancelled", "--detach")
	page := openTab(browser, t, "fr-FR")
	page.do(chromedp.Navigate(server.URL + "/#token=" + server.Token))

	page.see("main", "app, tout l’historique", "hook slow : alerte ouverte")
	page.visit("activity?view=jobs")
	page.see("main", "délai de 50ms dépassé")
	page.visit("alerts?view=audit")
	page.see("main",
		"En même temps : 3 → 2 · Débit : Sans limite → 5/1s", "Intervalle : – → Toutes les 2 semaines",
		"déclencheur rattrapage, en attente, les plus récentes (1)", "retirées : 1, arrêtées : 0, déjà terminées : 0", "relancées : 1")
	page.visit("queues?project=shop")
	page.press(".queue", "Modifier les limites")
	page.fill("settings.min_delay", "vite")
	page.fill("reason", "essai")
	page.press("dialog footer", "Appliquer")
	page.see(".error", "Indiquez un nombre et son unité")
}
