package pgtest

import (
	"bytes"
	"net"
	"strings"
	"sync"
	"testing"
)

// Proxy stands between a client and a server, as a network that fails on demand.
type Proxy struct {
	// URL is the one that the proxy was made for, by way of it.
	URL string

	mu    sync.Mutex
	conns map[net.Conn]bool
	state State
	// lost is how many more answers to a COMMIT to lose.
	lost int
	// allowance is how many more bytes the client may send, if above zero.
	allowance int
}

// State is how a proxy treats traffic.
type State int

const (
	// Up passes everything on.
	Up State = iota
	// Down resets every connection.
	Down
	// Silent swallows everything, and closes nothing.
	Silent
)

// NewProxy starts a proxy, for as long as the test lasts, for the URL of a Server.
func NewProxy(t testing.TB, url string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, server, _ := strings.Cut(url, "@")
	server, _, _ = strings.Cut(server, "/")
	p := &Proxy{URL: strings.Replace(url, server, listener.Addr().String(), 1), conns: map[net.Conn]bool{}}
	t.Cleanup(func() {
		listener.Close()
		p.Set(Down)
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client, server)
		}
	}()
	return p
}

// Set changes the state. Any but Silent first drops the connections that are open.
func (p *Proxy) Set(state State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state = state; state == Silent {
		return
	}
	for conn := range p.conns {
		conn.Close()
	}
	clear(p.conns)
}

// LoseCommits drops the connection in place of the answers to the next n commits, which do take effect.
func (p *Proxy) LoseCommits(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lost = n
}

// SilenceAfter makes the proxy Silent once clients have sent about so many more bytes.
func (p *Proxy) SilenceAfter(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.allowance = bytes
}

func (p *Proxy) serve(client net.Conn, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		client.Close()
		return
	}
	p.mu.Lock()
	p.conns[client], p.conns[server] = true, true
	p.mu.Unlock()
	go p.relay(client, server, false)
	p.relay(server, client, true)
}

func (p *Proxy) relay(from, to net.Conn, answers bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		state := p.judge(buffer[:n], answers)
		if state == Up && err == nil {
			_, err = to.Write(buffer[:n])
		}
		if state == Silent && err != nil {
			return
		}
		if state == Down || err != nil {
			from.Close()
			to.Close()
			return
		}
	}
}

func (p *Proxy) judge(data []byte, answer bool) State {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !answer && p.allowance > 0 {
		if p.allowance -= len(data); p.allowance <= 0 {
			p.state = Silent
		}
	}
	if answer && p.lost > 0 && bytes.Contains(data, []byte("COMMIT\x00")) {
		p.lost--
		return Down
	}
	return p.state
}
