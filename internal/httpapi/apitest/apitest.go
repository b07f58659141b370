// Package apitest serves a real application for tests. It has two projects,
// alpha and beta, with the same hooks.
package apitest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"iter"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/access"
	"github.com/ecluse/ecluse/internal/app"
	"github.com/ecluse/ecluse/internal/httpapi"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

const (
	// AdminToken may do everything.
	AdminToken = "admin-token/for+tests="
	// Patience bounds every wait. Only a fault reaches it.
	Patience = time.Minute
)

const projectFile = `
queues:
  default: {concurrency: 16, min_delay: 0s}
hooks:
  echo:
    run: printf %s "$ECLUSE_INPUT"
  fail:
    run: exit 3
  hold:
    run: until [ -e "$ECLUSE_INPUT" ]; do sleep 0.02; done
  files:
    run: |
      printf 'caf\351 <b>\n' >&2
      mkdir "$ECLUSE_ARTIFACTS/site"
      printf '<script>alert(1)</script>' > "$ECLUSE_ARTIFACTS/site/é 1%.html"
`

// Server is the application behind the API, on a loopback port.
type Server struct {
	App *app.App
	API *httpapi.API
	URL string
	// Context names the admin as its caller, and ends after Patience.
	Context context.Context

	options httpapi.Options
	http    *http.Server
	dir     string
	t       testing.TB
}

// Start serves until the test ends. Each tweak may change the API's options.
func Start(t testing.TB, tweaks ...func(*httpapi.Options)) *Server {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	s := &Server{t: t, dir: t.TempDir(), Context: service.WithCaller(ctx, service.Caller{Name: "admin", Role: service.Admin})}
	logger := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	options := app.Options{Data: filepath.Join(s.dir, "data"), LookupEnv: os.LookupEnv, Logger: logger, Serve: true}
	for _, name := range []string{"alpha", "beta"} {
		file := filepath.Join(s.dir, name+".yaml")
		Check(t, os.WriteFile(file, []byte("project: "+name+projectFile), 0o600))
		options.Configs = append(options.Configs, file)
	}
	var err error
	s.App, err = app.Open(context.Background(), options)
	Check(t, err)
	s.options = httpapi.Options{
		Service: s.App, Authenticator: access.WithAdmin(s.App, AdminToken),
		Logger: logger, Healthy: s.App.Healthy, Limits: httpapi.DefaultLimits(),
	}
	for _, tweak := range tweaks {
		tweak(&s.options)
	}
	s.listen("127.0.0.1:0")
	t.Cleanup(func() {
		s.Leave()
		Check(t, s.App.Close(t.Context()))
	})
	return s
}

// Leave takes the API away, while the application works on.
func (s *Server) Leave() {
	_ = s.http.Close()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	Check(s.t, s.API.Drain(ctx))
}

// Return brings the API back at the same address.
func (s *Server) Return() { s.listen(s.Address()) }

// Address is the host and the port.
func (s *Server) Address() string { return s.URL[len("http://"):] }

func (s *Server) listen(address string) {
	listener, err := net.Listen("tcp", address)
	Check(s.t, err)
	s.API, s.URL = httpapi.New(s.options), "http://"+listener.Addr().String()
	server := s.API.Server()
	s.http = server
	go func() { _ = server.Serve(listener) }()
}

// Token creates a token, named after its role and project, and returns its secret.
func (s *Server) Token(role service.Role, project string) string {
	s.t.Helper()
	token, err := s.App.CreateToken(s.Context, service.Caller{Name: string(role) + project, Role: role, Project: project})
	Check(s.t, err)
	return token.Secret
}

// Submit queues a job without going through the API.
func (s *Server) Submit(project, hook string, options job.Options) job.Job {
	s.t.Helper()
	submitted, err := s.App.Submit(s.Context, service.JobRequest{Project: project, Hook: hook, Options: options})
	Check(s.t, err)
	return submitted
}

// Finish runs a job to its end.
func (s *Server) Finish(project, hook string) job.Job {
	s.t.Helper()
	return s.Wait(s.Submit(project, hook, job.Options{}).ID)
}

// Wait returns a job once it has ended.
func (s *Server) Wait(id job.ID) job.Job {
	s.t.Helper()
	ended, err := s.App.Wait(s.Context, id)
	Check(s.t, err)
	return ended
}

// Hold submits a job that runs until finish is called, which waits for its end.
func (s *Server) Hold(project string) (held job.Job, finish func()) {
	s.t.Helper()
	signal := filepath.Join(s.dir, rand.Text())
	held = s.Submit(project, "hold", job.Options{Input: json.RawMessage(strconv.Quote(signal))})
	return held, func() {
		Check(s.t, os.WriteFile(signal, nil, 0o600))
		s.Wait(held.ID)
	}
}

// Count is the number of jobs in a project, up to a page's worth.
func (s *Server) Count(project string) int {
	s.t.Helper()
	list, err := s.App.Jobs(s.Context, job.Filter{Project: project}, service.Page{Limit: service.MaxPageSize})
	Check(s.t, err)
	return len(list.Items)
}

// Later makes a job that stays queued.
func Later() job.Options { return job.Options{RunAt: time.Now().Add(time.Hour)} }

// Repeat is a batch of n like jobs.
func Repeat(n int, options job.Options) iter.Seq2[job.Options, error] {
	return func(yield func(job.Options, error) bool) {
		for range n {
			if !yield(options, nil) {
				return
			}
		}
	}
}

// Eventually waits until condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
