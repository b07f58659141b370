package gittest

import (
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"sync/atomic"
)

// Server serves one repository over git's smart HTTP protocol, on loopback.
type Server struct {
	URL string
	// Down makes every request fail with 503.
	Down atomic.Bool
}

// Serve starts a server that lasts until the test ends. Unless token is empty,
// it must be given as the password.
func (r *Repo) Serve(token string) *Server {
	r.t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		r.t.Fatal(err)
	}
	const root = "/repo.git"
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: root, Dir: r.Dir, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + r.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := &Server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch _, password, _ := request.BasicAuth(); {
		case server.Down.Load():
			http.Error(w, "down", http.StatusServiceUnavailable)
		case token != "" && password != token:
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			// A careless server repeats what it was sent.
			http.Error(w, "refused "+password, http.StatusUnauthorized)
		default:
			request.TransferEncoding = nil // the body is already unchunked, and cgi refuses the label
			backend.ServeHTTP(w, request)
		}
	}))
	r.t.Cleanup(listener.Close)
	server.URL = listener.URL + root
	return server
}
