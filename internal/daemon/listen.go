package daemon

import (
	"context"
	"errors"
	"net"
	"syscall"

	"github.com/ecluse/ecluse/internal/problem"
)

func listen(ctx context.Context, address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, problem.New(problem.Invalid, "cannot listen on %q: give --listen a host and a port, such as %s", address, DefaultListen)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, problem.New(problem.Conflict, "another program listens on %s: stop it, or give --listen another port", address)
	case err != nil:
		return nil, problem.New(problem.Invalid, "%w: give --listen an address of this machine", err)
	}
	return listener, nil
}

// localURL is how this machine reaches a listener.
func localURL(address net.Addr) string {
	tcp := *address.(*net.TCPAddr)
	if tcp.IP.IsUnspecified() {
		tcp.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + tcp.String()
}
