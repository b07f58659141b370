// Package wire holds what the HTTP API and its client must agree on beyond the
// service's own types: a few names, the socket's messages, and how a problem
// travels.
package wire

import (
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

const (
	// Prefix starts the path of every operation.
	Prefix = "/api/v1"
	// OnlyProject stands, in a path, for the only project that the caller has.
	OnlyProject = "-"
	// LogCompleteHeader is "true" when nothing follows this part of a log.
	LogCompleteHeader = "Ecluse-Log-Complete"
	// UserHeader carries Caller.User, escaped as in a path. Only an admin's counts.
	UserHeader = "Ecluse-User"
	// CostHeader tells a gateway what to reserve for a call, in place of its own estimate.
	CostHeader = "Ecluse-Cost"
	// Heartbeat is how often a socket shows that it is alive.
	Heartbeat = 15 * time.Second
)

// The types of the socket's messages, beside those of service.Update.
const (
	TypeFollow    = "follow"
	TypeStatus    = "status"
	TypeHeartbeat = "heartbeat"
	TypeError     = "error"
)

// Command is a message from a socket's client.
type Command struct {
	Type string `json:"type"`
	service.WatchRequest
}

// Notice is a message from the server that is not an update.
type Notice struct {
	Type    string   `json:"type"`
	Problem *Problem `json:"problem,omitempty"`
}
