// Package pgtest runs throwaway PostgreSQL servers from the installed programs,
// for tests and benchmarks. None outlives the process that started it.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ecluse/ecluse/internal/prereq"
)

const patience = time.Minute

// Server listens on a loopback port, with PostgreSQL's default settings.
type Server struct {
	// URL names the database "postgres" as its superuser. It has a query, so more parameters follow a &.
	URL string
	// Address is the host and port.
	Address string

	installation
	dir      string
	settings []string
	// janitor stops the server and removes its folder once leash is closed, as
	// it is by the death of this process.
	janitor *exec.Cmd
	leash   io.Closer
	schemas atomic.Int64
}

// New starts a server that lasts as long as the test. Where none is installed,
// it skips the test, or fails it in CI.
func New(t testing.TB, settings ...string) *Server {
	t.Helper()
	s, err := Start(settings...)
	Require(t, err)
	t.Cleanup(s.Close)
	return s
}

// NewWithVector is New for a server on which pgvector can be enabled.
func NewWithVector(t testing.TB, settings ...string) *Server {
	t.Helper()
	s, err := start(findVectorInstallation, settings)
	Require(t, err)
	t.Cleanup(s.Close)
	return s
}

// Require ends a test for which Start failed.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		prereq.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Start creates and starts a server, with settings such as "fsync=off".
func Start(settings ...string) (*Server, error) { return start(findInstallation, settings) }

func start(find func() (installation, error), settings []string) (*Server, error) {
	found, err := find()
	if err != nil {
		return nil, err
	}
	s := &Server{installation: found, settings: settings}
	if s.dir, err = found.tempDir(); err != nil {
		return nil, err
	}
	s.janitor = s.command("/bin/sh", "-c", `read _; "$0" stop -m immediate -D "$1/data"; rm -rf "$1"`, s.program("pg_ctl"), s.dir)
	if s.leash, err = s.janitor.StdinPipe(); err == nil {
		err = s.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(s.dir))
	}
	if err := s.create(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) create() error {
	password, file := rand.Text(), filepath.Join(s.dir, "password")
	if err := os.WriteFile(file, []byte(password), 0o644); err != nil {
		return err
	}
	if err := s.run("initdb", "-D", "data", "--no-sync", "-U", "postgres", "-A", "password", "--pwfile", file, "-E", "UTF8", "--locale=C"); err != nil {
		return err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Address = free.Addr().String()
	s.URL = "postgres://postgres:" + password + "@" + s.Address + "/postgres?sslmode=disable"
	s.settings = append(s.settings, "listen_addresses=127.0.0.1", "unix_socket_directories=",
		"port="+strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	free.Close()
	return s.Resume()
}

// Schema is the URL of a new, empty store on the server.
func (s *Server) Schema() string { return fmt.Sprint(s.URL, "&schema=test_", s.schemas.Add(1)) }

// Exec runs statements as the superuser.
func (s *Server) Exec(statements string) error {
	return s.connected(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, statements)
		return err
	})
}

// Holds reports whether a query of one boolean can be run, and gives true.
func (s *Server) Holds(query string) (holds bool) {
	err := s.connected(func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(&holds) })
	return err == nil && holds
}

func (s *Server) connected(work func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return work(ctx, conn)
}

// Crash stops the server at once, so that it must recover from its log.
func (s *Server) Crash() error { return s.run("pg_ctl", "stop", "-D", "data", "-m", "immediate") }

// Resume starts the server again after Crash, on the same port, and waits until it answers.
func (s *Server) Resume() error {
	err := s.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", "-c "+strings.Join(s.settings, " -c "))
	if err != nil {
		return fmt.Errorf("%w\n%s", err, s.Log())
	}
	return nil
}

// Log is what the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(log)
}

// Close stops the server and removes its data.
func (s *Server) Close() {
	s.leash.Close()
	_ = s.janitor.Wait() // It has nothing to report.
}

func (s *Server) run(program string, args ...string) error {
	if output, err := s.command(s.program(program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// command is in a group of its own, so that Ctrl-C does not end the janitor first.
func (s *Server) command(path string, args ...string) *exec.Cmd {
	command := exec.Command(path, args...)
	command.Dir, command.Env = s.dir, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner, Setpgid: true}
	return command
}
