package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/pgtest"
)

// lab holds what the rows share. Each part is made when it is first needed.
type lab struct {
	ctx      context.Context
	rounds   int
	only     string
	dir      string
	binary   func() string
	postgres func() *pgtest.Server
	cleanups []func()
	serial   atomic.Int64
}

func newLab(rounds int, only string) *lab {
	l := &lab{ctx: context.Background(), rounds: rounds, only: only, dir: must.Get(os.MkdirTemp("", "ecluse-bench"))}
	l.cleanups = []func(){func() { os.RemoveAll(l.dir) }}
	l.binary = sync.OnceValue(func() string {
		path := filepath.Join(l.dir, "ecluse")
		output(in("..", exec.Command("go", "build", "-o", path, "./cmd/ecluse")))
		return path
	})
	l.postgres = sync.OnceValue(func() *pgtest.Server {
		server := must.Get(pgtest.Start())
		l.cleanups = append(l.cleanups, server.Close)
		return server
	})
	return l
}

func (l *lab) close() {
	for _, cleanup := range slices.Backward(l.cleanups) {
		cleanup()
	}
}

// folder makes a new folder, with files given as names and contents.
func (l *lab) folder(files ...string) string {
	dir := must.Get(os.MkdirTemp(l.dir, ""))
	for pair := range slices.Chunk(files, 2) {
		must.Do(os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600))
	}
	return dir
}

func in(dir string, command *exec.Cmd) *exec.Cmd {
	command.Dir = dir
	return command
}

func output(command *exec.Cmd) []byte {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", command, err, &stderr))
	}
	return stdout
}

// node runs one of the peers that are written in JavaScript, and returns the figures that it prints.
func node(args ...any) (figures []float64) {
	command := exec.Command("node", "peers.ts")
	for _, arg := range args {
		command.Args = append(command.Args, fmt.Sprint(arg))
	}
	must.Do(json.Unmarshal(output(command), &figures))
	return figures
}

func freePort() int {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

// listen starts a server, and returns once it takes connections on a port.
func listen(command *exec.Cmd, port int) (stop func()) {
	must.Do(command.Start())
	until(func() bool {
		conn, err := net.Dial("tcp", loopback(port))
		return err == nil && conn.Close() == nil
	})
	return func() {
		must.Do(command.Process.Signal(syscall.SIGTERM))
		_ = command.Wait() // Some servers exit with the signal.
	}
}

// redis starts an empty server that syncs each write.
func (l *lab) redis() (port int, stop func()) {
	port = freePort()
	return port, listen(in(l.folder(), exec.Command("redis-server", "--bind", "127.0.0.1", "--port", fmt.Sprint(port),
		"--appendonly", "yes", "--appendfsync", "always", "--save", "")), port)
}

func until(condition func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("a wait did not end")
		}
	}
}

// together shares count calls between some callers.
func together(callers, count int, call func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				call(i)
			}
		})
	}
	group.Wait()
}
