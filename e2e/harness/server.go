package harness

import (
	"strings"
	"syscall"

	"github.com/ecluse/ecluse/internal/datadir"
)

// Server is "ecluse serve" on the project's .ecluse folder. Commands that run
// in the project go through it.
type Server struct {
	*Process
	// URL is on a loopback port that was free, and Token is an admin's.
	URL, Token string
	project    *Project
	args       []string
}

// Serve starts a server, with more flags if any, and waits until it is ready.
func (p *Project) Serve(args ...string) *Server {
	p.t.Helper()
	server := &Server{project: p, args: args}
	server.start("127.0.0.1:0")
	return server
}

// Restart starts the server again on the same port, after Kill or Stop.
func (s *Server) Restart() {
	s.t.Helper()
	s.start(strings.TrimPrefix(s.URL, "http://"))
}

// Stop asks the server to stop, and waits for its clean exit.
func (s *Server) Stop() Result {
	s.t.Helper()
	s.Signal(syscall.SIGTERM)
	return s.Wait(0)
}

func (s *Server) start(address string) {
	s.project.t.Helper()
	s.Process = s.project.Start(append([]string{"serve", "--listen", address}, s.args...)...)
	Eventually(s.t, "the server is ready", func() bool {
		if s.Exited() {
			s.t.Fatalf("the server did not start: %s", s.Output())
		}
		found, ok, err := datadir.Lookup(s.project.Path(".ecluse"))
		must(s.t, err)
		s.URL, s.Token = found.URL, found.Token
		return ok
	})
}
