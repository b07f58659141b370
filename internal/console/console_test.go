package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/gate"
)

func fetch(handler http.Handler, method, path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(method, path, nil))
	return reply
}

func TestThePageNeedsOnlyFilesThatItsServerHas(t *testing.T) {
	handler := Handler()
	page := fetch(handler, http.MethodGet, "/")
	if got := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") || strings.Contains(got, "unsafe") {
		t.Errorf("the policy is %q", got)
	}
	if got := page.Header().Get("Cache-Control"); got != "no-cache" {
		t.Errorf("the page is cached as %q, so an upgrade would not show", got)
	}
	links := regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(links) == 0 {
		t.Fatalf("no file is named by %s", page.Body)
	}
	for _, link := range links {
		reply := fetch(handler, http.MethodGet, "/"+link[1])
		if reply.Code != http.StatusOK || reply.Body.Len() == 0 || !strings.Contains(reply.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s: status %d with %v", link[1], reply.Code, reply.Header())
		}
	}
}

func TestOtherRequestsGetAProblem(t *testing.T) {
	handler := Handler()
	for request, want := range map[[2]string]int{
		{http.MethodGet, "/jobs"}:                http.StatusNotFound,
		{http.MethodGet, "/console/old/main.js"}: http.StatusNotFound,
		{http.MethodPost, "/"}:                   http.StatusMethodNotAllowed,
	} {
		reply := fetch(handler, request[0], request[1])
		if reply.Code != want || reply.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("%v: status %d with %v, want a %d problem", request, reply.Code, reply.Header(), want)
		}
	}
}

// sources returns the French texts, and all the other scripts joined.
func sources(t *testing.T) (french, scripts string) {
	t.Helper()
	err := fs.WalkDir(embedded, "page", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".js") || strings.Contains(name, "third_party") {
			return err
		}
		content, err := embedded.ReadFile(name)
		if strings.HasSuffix(name, "french.js") {
			french = string(content)
		} else {
			scripts += string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return french, scripts
}

// The type check finds a text that has no French. This finds the other mistakes.
func TestFrenchTextsAreUsedAndTakeTheSameValues(t *testing.T) {
	french, scripts := sources(t)
	placeholder := regexp.MustCompile(`\{\w+\}`)
	values := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
	}
	pairs := regexp.MustCompile(`(?m)^  ("[^"]+"):\s+("[^"]+"),$`).FindAllStringSubmatch(french, -1)
	if want := strings.Count(french, "\",\n"); len(pairs) != want {
		t.Fatalf("read %d of %d texts", len(pairs), want)
	}
	for _, pair := range pairs {
		if !strings.Contains(scripts, pair[1]) {
			t.Errorf("nothing says %s", pair[1])
		}
		if !slices.Equal(values(pair[1]), values(pair[2])) {
			t.Errorf("%s and %s take different values", pair[1], pair[2])
		}
	}
}

func TestEveryReasonOfTheGateHasItsPhrase(t *testing.T) {
	_, scripts := sources(t)
	for reason := gate.Open + 1; reason < gate.Held; reason++ {
		if !strings.Contains(scripts, `"wait.`+reason.Code()+`"`) {
			t.Errorf("no phrase for %q", reason)
		}
	}
}
