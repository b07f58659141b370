package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/ecluse/ecluse/e2e/harness"
)

// startBrowser starts a headless Chromium, which ends with the test.
func startBrowser(t testing.TB) context.Context {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findBrowser(t)), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.WindowSize(1280, 900), chromedp.StartTimeout(harness.Patience), chromedp.Env("TZ=UTC"),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-background-timer-throttling", true), chromedp.Flag("disable-dev-shm-usage", true),
		chromedp.Flag("force-prefers-reduced-motion", true), chromedp.Flag("password-store", "basic"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

func findBrowser(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on PATH")
	}
	t.Skip("Chromium is not on PATH")
	return ""
}

// tab is one user's window on the console. Each of its steps waits until it can be taken.
type tab struct {
	ctx context.Context
	t   testing.TB
}

// openTab opens a window with storage of its own. An exception in it, or a breach
// of the content security policy, fails the test.
func openTab(browser context.Context, t testing.TB, language string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the browser reports %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-read
	})
	page := tab{ctx, t}
	_, err := chromedp.Call(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "test", AcceptLanguage: language})
	page.must(err)
	return page
}

// signIn opens a tab at a sign-in link.
func signIn(browser context.Context, t testing.TB, address, token string) tab {
	t.Helper()
	page := openTab(browser, t, "en-GB")
	page.do(chromedp.Navigate(address + "/#token=" + url.QueryEscape(token)))
	page.see(".connection", "Live")
	return page
}

func (p tab) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, harness.Patience)
	defer cancel()
	p.must(chromedp.Do(ctx, steps...))
}

// finders are in scope in a script: the visible elements that match and hold a text.
const finders = `
	const all = (selector, text = "") => [...document.querySelectorAll(selector)]
		.filter((e) => e.checkVisibility() && (e.innerText + e.ariaLabel).replace(/\s+/g, " ").includes(text));`

// until waits for an expression to be true. Each %s in it is an argument, as a string literal.
func (p tab) until(expression string, args ...string) {
	p.t.Helper()
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i], _ = json.Marshal(arg) // a string always encodes
	}
	expression = fmt.Sprintf(expression, literals...)
	ctx, cancel := context.WithTimeout(p.ctx, harness.Patience)
	defer cancel()
	for {
		// An error is a page that is still loading, unless it lasts.
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("{"+finders+"Boolean(("+expression+"))}"))
		if holds {
			return
		}
		if ctx.Err() != nil {
			p.t.Fatalf("gave up waiting for %s (%v). The page says:\n%s", expression, err, p.evaluate[string]("document.body.innerText"))
		}
		time.Sleep(25 * time.Millisecond)
	}
}

func (p tab) evaluate[T any](expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	p.must(err)
	return value
}

// visit goes to an address such as "hooks" without loading the page again.
func (p tab) visit(route string) {
	p.t.Helper()
	p.until("location.hash = %s", "#/"+route)
}

// see waits until an element holds every one of the texts.
func (p tab) see(selector string, texts ...string) {
	p.t.Helper()
	p.until(`all(%s).some((e) => %s.split("\n").every((text) => e.innerText.replace(/\s+/g, " ").includes(text)))`, selector, strings.Join(texts, "\n"))
}

// count waits until exactly n elements hold a text.
func (p tab) count(n int, selector, text string) {
	p.t.Helper()
	p.until("all(%s, %s).length === Number(%s)", selector, text, fmt.Sprint(n))
}

// press clicks the link or button with a label, within some part of the page.
func (p tab) press(within, label string) {
	p.t.Helper()
	p.until("all(%s, %s).some((e) => !e.disabled && (e.click(), true))", within+" :is(a, button, [type=checkbox])", label)
}

// fill gives a field a value, as typing or choosing does.
func (p tab) fill(name, value string) {
	p.t.Helper()
	p.until(`all(%s).some((e) => (e.value = %s) === e.value && ["input", "change"].every((type) => e.dispatchEvent(new Event(type, {bubbles: true}))))`,
		fmt.Sprintf("[name=%q]", name), value)
}

// submit presses a dialog's main button, and waits for the dialog to close.
func (p tab) submit(label string) {
	p.t.Helper()
	p.press("dialog footer", label)
	p.count(0, "dialog", "")
}

// blockAPI makes the page's calls fail, or lets them through again.
func (p tab) blockAPI(block bool) {
	p.t.Helper()
	patterns := []*network.BlockPattern{{URLPattern: "*://*:*/api/*", Block: block}}
	_, err := chromedp.Call(p.ctx, network.SetBlockedURLs, network.SetBlockedURLsParams{URLPatterns: patterns})
	p.must(err)
}

func (p tab) storesNothing() {
	p.t.Helper()
	p.until("localStorage.length === 0 && sessionStorage.length === 0")
}
