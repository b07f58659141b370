package gitrepo

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestASilentServerIsGivenUpOn(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }))
	defer server.Close()
	list, err := New(Source{Name: "app", URL: server.URL, Mirror: t.TempDir()}).call(100*time.Millisecond, "ls-remote", remoteName)
	if err == nil {
		err = list.run(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), "repo app: its server was silent for 100ms") {
		t.Errorf("err = %v", err)
	}
}
